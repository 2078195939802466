systolic_tests(open SOURCES custom_semiring_test.cpp running_test.cpp wiring_test.cpp
  LIBRARIES engine_cases systolic::workloads)

# Each cpp block of these pages is a program, and the text block after it is what it prints.
foreach(page library extending)
  set(manual ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
  file(READ ${manual} unread)
  set(number 0)
  while(unread MATCHES "```cpp\n([^`]*)```\n\n```text\n([^`]*)```(.*)")
    math(EXPR number "${number} + 1")
    set(name ${page}_md_${number})
    set(code "${CMAKE_MATCH_1}")
    set(printed "${CMAKE_MATCH_2}")
    set(unread "${CMAKE_MATCH_3}")
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@code@" @ONLY)
    file(CONFIGURE OUTPUT ${name}.txt CONTENT "@printed@" @ONLY)
    systolic_user_program(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    add_test(NAME open.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND bash -o pipefail -c "\"$0\" | diff \"$1\" -"
        $<TARGET_FILE:${name}> ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt)
  endwhile()

  file(STRINGS ${manual} blocks REGEX "^```cpp")
  list(LENGTH blocks block_count)
  if(NOT number EQUAL block_count)
    message(FATAL_ERROR "Only ${number} of the ${block_count} cpp blocks in ${manual} can be tested; "
      "follow each with a text block, and use no backtick within")
  endif()
endforeach()
