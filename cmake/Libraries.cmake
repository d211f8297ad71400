# The libraries that the program links, as the one target perf_libraries.

set(install_hint "Run scripts/install-packages, which installs or names all that is needed.")
find_package(PkgConfig)
if(NOT PkgConfig_FOUND)
  message(FATAL_ERROR "pkg-config is missing. ${install_hint}")
endif()

add_library(perf_libraries INTERFACE)
foreach(module libgit2 yaml-0.1 libcjson gsl libzstd)
  string(MAKE_C_IDENTIFIER "${module}" name)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "The development files of ${module} are missing. ${install_hint}")
  endif()
  target_link_libraries(perf_libraries INTERFACE PkgConfig::${name})
endforeach()
target_link_libraries(perf_libraries INTERFACE m)
