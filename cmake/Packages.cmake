# `cpack` in the build folder makes a tarball and, where dpkg's tools are, a .deb.

set(CPACK_PACKAGE_CONTACT "The perf-history authors <perf-history@example.invalid>"
  CACHE STRING "Who maintains the packages")
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "perf-history-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "performance history of a git repository")
set(CPACK_PACKAGE_DESCRIPTION "Measures each commit, keeps the profiles beside the repository, and finds
the commit that made a program slower. The program is called perf-history.
Where Linux perf is installed, perf log and the like reach it too.")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/install/Debian.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS git)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, make, ccache, valgrind")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "linux-perf, libomp-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# A source package would take in the build folders; `git archive` makes a better one.
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
