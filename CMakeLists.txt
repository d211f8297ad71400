cmake_minimum_required(VERSION 3.18)
project(perf-history VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "The performance history of a git repository")

option(PERF_TESTS "Build the unit tests and the benchmarks' programs" OFF)
option(PERF_STRICT "Treat warnings as errors" OFF)
option(PERF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PERF_COVERAGE "Count the lines that run, for scripts/coverage" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Libraries.cmake)
include(cmake/Embed.cmake)

# Everything but main(), so that tests can link it.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c collectors/*.c postprocessors/*.c views/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/instrument/(shim/[^/]*|assembler/main\\.c)$")
list(FILTER core_sources EXCLUDE REGEX "/(src/cli/main\\.c|src/util/runner/.*|collectors/runtime/.*)$")
add_library(perf_core STATIC ${core_sources})
target_include_directories(perf_core PUBLIC src "${PROJECT_SOURCE_DIR}")
target_link_libraries(perf_core PUBLIC perf_warnings perf_sanitizers perf_libraries)
target_compile_definitions(perf_core PRIVATE PERF_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS hooks/* src/*.css src/*.js views/*.css views/*.js)
perf_embed(perf_core ${embedded_files} "${PROJECT_SOURCE_DIR}/docs/config.md")

add_executable(perf src/cli/main.c)
target_link_libraries(perf PRIVATE perf_core)
# Relocating the sanitizers' tables takes a third of a short run, and the tests make thousands.
target_link_options(perf PRIVATE $<$<BOOL:${PERF_SANITIZE}>:-no-pie>)
include(cmake/Support.cmake)
include(cmake/Runtime.cmake)
include(cmake/Hunt.cmake)
include(cmake/Manual.cmake)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)

if(PERF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
