# What goes into users' programs: the runtime, and the headers in include/.

file(GLOB runtime_sources CONFIGURE_DEPENDS collectors/runtime/*.c)
add_library(perf-runtime SHARED ${runtime_sources})
# In a static program, there is no libc behind us to pass a call on to.
list(FILTER runtime_sources EXCLUDE REGEX "/interpose\\.c$")
add_library(perf-runtime-static STATIC ${runtime_sources})

foreach(target perf-runtime perf-runtime-static)
  # Without a soname, a program finds the library by the path that it was linked with.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME perf-runtime NO_SONAME ON
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  # The hooks' cost must not depend on the kind of build. Vectorised, their stores would stall loads.
  target_compile_options(${target} PRIVATE -O2 -fno-tree-vectorize -fno-stack-protector)
  perf_support(${target})
endforeach()
# Threads that end after a dlclose still call into it.
target_link_options(perf-runtime PRIVATE LINKER:-z,now LINKER:-z,nodelete)
target_link_libraries(perf-runtime PRIVATE ${CMAKE_DL_LIBS} pthread)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  file(GLOB counts_sources CONFIGURE_DEPENDS collectors/runtime/counts/*.c)
  add_library(perf-counts SHARED ${counts_sources})
  add_library(perf-counts-static STATIC ${counts_sources})
  target_compile_definitions(perf-counts-static PRIVATE COUNTS_STATIC)
  foreach(target perf-counts perf-counts-static)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME perf-counts NO_SONAME ON
      POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_compile_options(${target} PRIVATE -O2 -fno-stack-protector -fno-plt -ftls-model=initial-exec)
    perf_support(${target})
  endforeach()
  target_link_options(perf-counts PRIVATE LINKER:-z,now LINKER:-z,nodelete)
  target_link_libraries(perf-counts PRIVATE ${CMAKE_DL_LIBS} pthread rt)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  add_library(perf-sample SHARED collectors/runtime/sample/timer.c)
  set_target_properties(perf-sample PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(perf-sample PRIVATE "${PROJECT_SOURCE_DIR}")
  # Optimised, it leaves no frame of its own below a thread's function.
  target_compile_options(perf-sample PRIVATE -O2 -fno-stack-protector -ftls-model=initial-exec)
  target_link_options(perf-sample PRIVATE LINKER:-z,now)
  target_link_libraries(perf-sample PRIVATE ${CMAKE_DL_LIBS} pthread rt)
  perf_support(perf-sample)
endif()

file(GLOB memory_sources CONFIGURE_DEPENDS collectors/runtime/memory/*.c)
add_library(perf-memory SHARED ${memory_sources})
set_target_properties(perf-memory PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(perf-memory PRIVATE "${PROJECT_SOURCE_DIR}")
# Without builtins, no call in an allocator is turned into a call of that allocator.
target_compile_options(perf-memory PRIVATE -O2 -fno-tree-vectorize -fno-stack-protector -fno-plt
  -fno-builtin-malloc -fno-builtin-free -fasynchronous-unwind-tables -ftls-model=initial-exec)
# The unwinder is linked in, so that the library needs libc alone.
target_link_options(perf-memory PRIVATE -static-libgcc LINKER:-z,now LINKER:--exclude-libs,ALL)
target_link_libraries(perf-memory PRIVATE ${CMAKE_DL_LIBS})
perf_support(perf-memory)

file(GLOB parallel_sources CONFIGURE_DEPENDS collectors/runtime/parallel/*.c)
add_library(perf-parallel SHARED ${parallel_sources})
set_target_properties(perf-parallel PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(perf-parallel PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(perf-parallel PRIVATE -O2 -fno-stack-protector -ftls-model=initial-exec)
target_link_options(perf-parallel PRIVATE LINKER:-z,now)
target_link_libraries(perf-parallel PRIVATE pthread)
perf_support(perf-parallel)

# Debian keeps the header among clang's own, whose stddef.h must not hide the compiler's.
file(GLOB ompt_folders /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
execute_process(COMMAND clang -print-file-name=include OUTPUT_VARIABLE clang_folder
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(OMPT_INCLUDE_DIR omp-tools.h PATHS ${clang_folder} ${ompt_folders})
if(OMPT_INCLUDE_DIR)
  configure_file("${OMPT_INCLUDE_DIR}/omp-tools.h" ompt/omp-tools.h COPYONLY)
  file(GLOB openmp_sources CONFIGURE_DEPENDS collectors/runtime/openmp/*.c)
  target_sources(perf-parallel PRIVATE ${openmp_sources})
  target_include_directories(perf-parallel SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/ompt")
  target_link_libraries(perf-parallel PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(perf-parallel PRIVATE -static-libgcc LINKER:--exclude-libs,ALL)
  set_property(SOURCE collectors/parallel/openmp.c APPEND PROPERTY COMPILE_DEFINITIONS PERF_HAS_OMPT)
else()
  message(STATUS "omp-tools.h (libomp-dev) is missing, so perf will not record OpenMP programs")
endif()

file(GLOB public_headers CONFIGURE_DEPENDS include/*.h)
foreach(header IN LISTS public_headers)
  get_filename_component(name "${header}" NAME)
  configure_file("${header}" "${support_built}/include/${name}" COPYONLY)
endforeach()
install(FILES ${public_headers} DESTINATION "${support_installed}/include")
install(FILES ${public_headers} TYPE INCLUDE)
