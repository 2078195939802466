# The names by which users include the library: those in systolic/, and the released ones, for
# which this writes forwarding headers.

set(generated ${CMAKE_CURRENT_BINARY_DIR}/systolic)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS released-names.txt)
file(STRINGS released-names.txt rows REGEX "^[^#]")
foreach(row IN LISTS rows)
  separate_arguments(headers UNIX_COMMAND "${row}")
  list(POP_FRONT headers name)
  if(NOT headers)
    set(headers ${name})
  endif()
  list(TRANSFORM headers REPLACE ".+" "#include \"${PROJECT_SOURCE_DIR}/\\0\"\n")
  string(CONCAT text ${headers})
  if(name MATCHES "^sim/open/" AND NOT SYSTOLIC_WITH_OPEN_ARRAYS)
    set(text "#error \"this build has no open arrays; configure it with -DSYSTOLIC_WITH_OPEN_ARRAYS=ON\"\n")
  endif()
  # No #pragma once, with which GCC takes two files of the same bytes and age for one.
  file(CONFIGURE OUTPUT ${generated}/${name} CONTENT "@text@" @ONLY)
endforeach()

# The project's own code does not get these folders, and so cannot come to lean on an old name.
set(folders ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR} ${generated})
list(TRANSFORM folders REPLACE ".+"
  "$<BUILD_INTERFACE:$<$<NOT:$<BOOL:$<TARGET_PROPERTY:SYSTOLIC_OWN_CODE>>>:\\0>>")
set(SYSTOLIC_USER_INCLUDES ${folders} PARENT_SCOPE)
