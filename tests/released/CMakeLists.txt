# What users wrote against the first release, and the files that it stored. See README.md.

systolic_user_program(use_library use_library.cpp)
add_dependencies(quick_tests use_library systolic-sim)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Each runs in an empty folder.
function(released_test name script)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_test(NAME released.${name} COMMAND bash -o pipefail -c
    "rm -rf \"$0\" && mkdir \"$0\" && cd \"$0\" && { ${script}\n}"
    ${folder} ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set_tests_properties(released.${name} PROPERTIES TIMEOUT 600 LABELS quick
    ENVIRONMENT POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/pocl-cache)
endfunction()

released_test(library [["$2" "$1/stored"]] $<TARGET_FILE:use_library>)
released_test(program [[
  "$1/use_program.sh" "$2" "$1/stored" | diff "$1/stored/printed.txt" - &&
  "$3" "$1/reports.py" "$1/stored/reports.json"]] $<TARGET_FILE:systolic-sim> ${Python3_EXECUTABLE})
