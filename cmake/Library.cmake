# Compiler settings, and the helpers that apply them to the project's targets.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The libraries also go into the Python module and users' shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# With paths made relative, a copy of the checkout reuses what another has compiled.
find_program(SYSTOLIC_CCACHE ccache)
if(SYSTOLIC_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${SYSTOLIC_CCACHE})
endif()

if(SYSTOLIC_SANITIZERS)
  add_compile_options(-fsanitize=${SYSTOLIC_SANITIZERS} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SYSTOLIC_SANITIZERS})
endif()

function(systolic_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
    # GCC 12 sees overlapping copies in std::string's operator+ where there are none.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${SYSTOLIC_WERROR}>:-Werror>)
endfunction()

# systolic_library(NAME) makes systolic_NAME, also known as systolic::NAME, of every source in and
# below the current folder.
function(systolic_library name)
  file(GLOB_RECURSE sources *.cpp)
  # A glob's own CONFIGURE_DEPENDS would give every build some work, and scripts/run something to say.
  list(TRANSFORM sources REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folders})
  add_library(systolic_${name} STATIC ${sources})
  add_library(systolic::${name} ALIAS systolic_${name})
  target_include_directories(systolic_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  set_target_properties(systolic_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY SYSTOLIC_LIBRARIES ${name})
  target_compile_features(systolic_${name} PUBLIC cxx_std_20)
  # Public, because a fused multiply-add in any user of the headers would change the bits.
  target_compile_options(systolic_${name} PUBLIC -ffp-contract=off)
  target_link_libraries(systolic_${name} PRIVATE fmt::fmt)
  systolic_warnings(systolic_${name})
endfunction()
