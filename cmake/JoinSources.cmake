# systolic_join_sources(FOLDER) compiles each folder's share of a target as one translation unit,
# for all targets in and below FOLDER. Library headers are then parsed once, which speeds up a
# build from nothing, and slows a later one. Sources with options of their own are joined apart.
#
# CMake's own unity files hold absolute paths, so ccache would not know them in another checkout.

# These have many small folders below them, which are joined to one another too.
set(SYSTOLIC_JOINED_WHOLE "gpu|report|workloads")

function(systolic_join_target target folder)
  get_target_property(sources ${target} SOURCES)
  set(units ${PROJECT_BINARY_DIR}/joined/${target})
  set(kept "")
  set(groups "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder} NORMALIZE)
    get_property(is_generated SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY GENERATED)
    set(stands_alone "")
    if(NOT is_generated)
      # Highway includes such a file again for each instruction set.
      file(STRINGS ${source} stands_alone REGEX HWY_TARGET_INCLUDE)
    endif()
    if(stands_alone OR NOT source MATCHES "\\.cpp$")
      list(APPEND kept ${source})
      continue()
    endif()

    if(is_generated)
      file(RELATIVE_PATH name ${units} ${source})
      set(group generated)
    else()
      file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
      cmake_path(GET name PARENT_PATH group)
      string(REGEX REPLACE "^(${SYSTOLIC_JOINED_WHOLE})/.*" "\\1" group ${group})
    endif()
    get_property(options SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS)
    string(REGEX REPLACE "[^A-Za-z0-9]+" "_" group "${group}${options}")
    list(APPEND groups ${group})
    list(APPEND names_in_${group} ${name})
    set(options_of_${group} "${options}")
  endforeach()

  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    set(unit ${units}/${group}.cpp)
    list(TRANSFORM names_in_${group} REPLACE ".+" "#include \"\\0\"\n")
    string(CONCAT text ${names_in_${group}})
    file(CONFIGURE OUTPUT ${unit} CONTENT "@text@" @ONLY)
    set_property(SOURCE ${unit} TARGET_DIRECTORY ${target}
      PROPERTY COMPILE_OPTIONS ${options_of_${group}})
    list(APPEND kept ${unit})
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES ${kept})
endfunction()

function(systolic_join_sources folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(is_own ${target} SYSTOLIC_OWN_CODE)
    if(is_own)
      systolic_join_target(${target} ${folder})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(below IN LISTS folders)
    systolic_join_sources(${below})
  endforeach()
endfunction()
