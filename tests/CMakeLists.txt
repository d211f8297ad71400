# Each tests/unit/NAME_test.c is a cmocka program; the other files there are shared by all of them.

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Every program here links most of perf, which gold does several times faster than ld.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold HAS_GOLD)
if(HAS_GOLD)
  add_link_options(-fuse-ld=gold)
endif()

# The tests' own code needs no speed, and compiles twice as quickly without it.
set(quick_to_compile -O0 -U_FORTIFY_SOURCE)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
file(GLOB unit_support CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_support EXCLUDE REGEX "_test\\.c$")

add_library(unit_support STATIC ${unit_support})
target_link_libraries(unit_support PUBLIC perf_core PkgConfig::cmocka)
target_compile_definitions(unit_support PUBLIC TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

foreach(source IN LISTS unit_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE unit_support)
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "${quick_to_compile}")
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Each tests/bench/NAME_bench.c is a program that a benchmark runs.
file(GLOB bench_programs CONFIGURE_DEPENDS bench/*_bench.c)
foreach(source IN LISTS bench_programs)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE perf_core)
endforeach()

# It is also preloaded into git, so it is never sanitized.
add_library(faults SHARED faults/faults.c)
target_link_libraries(faults PRIVATE perf_warnings)
target_link_libraries(store_faults_test PRIVATE faults)
target_compile_definitions(store_faults_test PRIVATE FAULTS_LIBRARY="$<TARGET_FILE:faults>")

# Any build replays the fuzz targets' kept inputs. Only tests/fuzz/run builds the fuzzer itself.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER fuzz_sources EXCLUDE REGEX "/entry\\.c$")
add_library(fuzz_targets STATIC ${fuzz_sources})
target_link_libraries(fuzz_targets PUBLIC perf_core)
target_link_libraries(fuzz_replay_test PRIVATE fuzz_targets)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/entry.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
