set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB sources *.cpp)
add_executable(systolic-sim ${sources})
target_link_libraries(systolic-sim PRIVATE systolic::report systolic::rtl CLI11::CLI11 fmt::fmt)
target_compile_definitions(systolic-sim PRIVATE SYSTOLIC_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(systolic-sim PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(systolic-sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
systolic_warnings(systolic-sim)
