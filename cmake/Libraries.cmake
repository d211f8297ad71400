# The libraries that the program links, as the one target perf_libraries.

set(install_hint "Run scripts/install-packages, which installs or names all that is needed.")
find_package(PkgConfig)
if(NOT PkgConfig_FOUND)
  message(FATAL_ERROR "pkg-config is missing. ${install_hint}")
endif()

add_library(perf_libraries INTERFACE)
foreach(module libgit2 yaml-0.1 libcjson expat gsl libzstd zlib libelf libdw libpcre2-8 libutf8proc)
  string(MAKE_C_IDENTIFIER "${module}" name)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "The development files of ${module} are missing. ${install_hint}")
  endif()
  target_link_libraries(perf_libraries INTERFACE PkgConfig::${name})
endforeach()

# glibc has fts, and beside musl it is a library of its own.
include(CheckSymbolExists)
check_symbol_exists(fts_open "sys/types.h;fts.h" LIBC_HAS_FTS)
if(NOT LIBC_HAS_FTS)
  find_library(FTS_LIBRARY fts)
  if(NOT FTS_LIBRARY)
    message(FATAL_ERROR "The development files of fts (musl-fts-dev) are missing. ${install_hint}")
  endif()
  target_link_libraries(perf_libraries INTERFACE "${FTS_LIBRARY}")
endif()

# libiberty has no pkg-config file, and systems differ in where they put its headers.
find_path(IBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty)
find_library(IBERTY_LIBRARY iberty)
if(NOT IBERTY_INCLUDE_DIR OR NOT IBERTY_LIBRARY)
  message(FATAL_ERROR "The development files of libiberty are missing. ${install_hint}")
endif()
target_include_directories(perf_libraries SYSTEM INTERFACE "${IBERTY_INCLUDE_DIR}")
target_link_libraries(perf_libraries INTERFACE "${IBERTY_LIBRARY}" m pthread)
