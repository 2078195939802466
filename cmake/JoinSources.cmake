# systolic_join_sources(FOLDER) compiles each folder's share of a target as one translation unit,
# for all targets in and below FOLDER. Library headers are then parsed once, which speeds up a
# build from nothing, and slows every later one.

function(systolic_join_sources folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${source} is_ours)
      cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} is_generated)
      if(is_generated OR NOT is_ours)
        continue()
      endif()
      # Highway includes such a file again for each instruction set.
      file(STRINGS ${source} includes_itself REGEX HWY_TARGET_INCLUDE)
      if(NOT includes_itself)
        cmake_path(GET source PARENT_PATH parent)
        cmake_path(GET parent FILENAME group)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target}
          PROPERTIES UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(below IN LISTS folders)
    systolic_join_sources(${below})
  endforeach()
endfunction()
