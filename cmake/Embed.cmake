# perf_embed(TARGET FILE...) compiles text files into TARGET. src/svg/style.css becomes the string
#
#     extern const char embedded_src_svg_style_css[];
#
# The build runs this same file as a script to write each one.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${INPUT}" hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
  file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] = {${characters}0};\n")
  return()
endif()

function(perf_embed target)
  foreach(input IN LISTS ARGN)
    file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${input}")
    string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
    set(output "${PROJECT_BINARY_DIR}/embedded/${symbol}.c")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${output}" "-DSYMBOL=${symbol}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()
