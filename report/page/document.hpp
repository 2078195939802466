#pragma once

#include <string>
#include <string_view>

namespace systolic::page {

/// The HTML file: styles, script, and the JSON text from which the script draws everything. Users'
/// text is only ever inside that JSON.
std::string document(std::string_view json);

}  // namespace systolic::page
