# systolic_embed(TARGET NAMESPACE FUNCTION file...) compiles text files into TARGET, and defines
#   std::span<const systolic::EmbeddedFile> NAMESPACE::FUNCTION();
# Run as a script, this file writes that source.

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(file IN LISTS FILES)
    file(READ ${file} text)
    get_filename_component(name ${file} NAME)
    string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT}
    "#include \"base/embedded_file.hpp\"\n\nnamespace ${NAMESPACE} {\n"
    "std::span<const systolic::EmbeddedFile> ${FUNCTION}() {\n"
    "  static constexpr systolic::EmbeddedFile kFiles[] = {\n${entries}  };\n"
    "  return kFiles;\n}\n}\n")
  return()
endif()

function(systolic_embed target namespace function)
  set(files "")
  foreach(file IN LISTS ARGN)
    get_filename_component(file ${file} ABSOLUTE)
    list(APPEND files ${file})
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${output} -DNAMESPACE=${namespace}
      -DFUNCTION=${function} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  # TARGET may belong to another folder, which would not see the rule.
  add_custom_target(${target}_${function} DEPENDS ${output})
  add_dependencies(${target} ${target}_${function})
  target_sources(${target} PRIVATE ${output})
  set_property(SOURCE ${output} TARGET_DIRECTORY ${target} PROPERTY GENERATED ON)
endfunction()
