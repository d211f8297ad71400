# The files that perf needs beside itself. It finds them by a path relative to the program, so the
# build folder and an installation both work wherever they are moved.

set(support_built "lib/perf-history")
set(support_installed "${CMAKE_INSTALL_LIBDIR}/perf-history")
file(RELATIVE_PATH support_from_bin "${CMAKE_INSTALL_FULL_BINDIR}"
     "${CMAKE_INSTALL_FULL_LIBDIR}/perf-history")
set_source_files_properties(src/util/self.c PROPERTIES COMPILE_DEFINITIONS
  "PERF_SUPPORT_BUILT=\"${support_built}\";PERF_SUPPORT_INSTALLED=\"${support_from_bin}\"")

function(perf_support target)
  set(folder "${PROJECT_BINARY_DIR}/${support_built}")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}"
    LIBRARY_OUTPUT_DIRECTORY "${folder}" ARCHIVE_OUTPUT_DIRECTORY "${folder}")
  target_link_libraries(${target} PRIVATE perf_warnings)
  add_dependencies(perf ${target})
  install(TARGETS ${target} DESTINATION "${support_installed}")
endfunction()

add_executable(perf-runner src/util/runner/runner.c src/util/runner/leftovers.c)
target_include_directories(perf-runner PRIVATE src)
# Binding symbols lazily would happen inside the timed interval.
target_link_options(perf-runner PRIVATE LINKER:-z,now)
perf_support(perf-runner)

# It runs for every call of a compiler, so it takes only a few files of src/util, and utf8proc.
file(GLOB shim_sources CONFIGURE_DEPENDS src/instrument/shim/*.c)
set(shim_utilities alloc buffer child error file interrupt number strlist terminal text)
list(TRANSFORM shim_utilities REPLACE ".+" "src/util/\\0.c")
add_executable(perf-shim ${shim_sources} ${shim_utilities})
target_include_directories(perf-shim PRIVATE src "${PROJECT_SOURCE_DIR}")
target_link_libraries(perf-shim PRIVATE m PkgConfig::libutf8proc)
perf_support(perf-shim)

file(GLOB assembler_sources CONFIGURE_DEPENDS src/instrument/assembler/*.c)
add_executable(perf-assembler ${assembler_sources} ${shim_utilities} src/util/names.c)
target_include_directories(perf-assembler PRIVATE src "${PROJECT_SOURCE_DIR}")
target_link_libraries(perf-assembler PRIVATE m PkgConfig::libutf8proc)
perf_support(perf-assembler)
