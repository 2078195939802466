#pragma once

#include "base/settings.hpp"
#include "workloads/network/network.hpp"

namespace systolic {

Setting network_dtype_setting(DType& dtype);
Settings network_settings(NetworkOptions& options, const Messages& messages);

}  // namespace systolic
