# Installs the program, its other names, the licences, and what pkg-config and find_package read.
# No installed file names the prefix, so an installation can be moved.

install(PROGRAMS "$<TARGET_FILE:perf>" TYPE BIN RENAME perf-history)
install(CODE "
  include([[${CMAKE_CURRENT_LIST_DIR}/install/Names.cmake]])
  perf_install_names([[$<TARGET_FILE:perf>]] [[${CMAKE_INSTALL_BINDIR}]] [[${support_installed}]]
    [[${CMAKE_INSTALL_MANDIR}/man1]] [[${CMAKE_STRIP}]])")

install(FILES cmake/install/copyright TYPE DOC)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/perf-history" RENAME GPL-3.0.txt)
install(FILES LICENSES/MIT.txt DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/perf-history")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH bin_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_BINDIR}")
file(RELATIVE_PATH lib_from_data "${CMAKE_INSTALL_FULL_DATADIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set(generated "${PROJECT_BINARY_DIR}/install")
foreach(name perf-history.pc perf-history-config.cmake)
  configure_file("cmake/install/${name}.in" "${generated}/${name}" @ONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${generated}/perf-history-config-version.cmake"
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES "${generated}/perf-history.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
install(FILES "${generated}/perf-history-config.cmake" "${generated}/perf-history-config-version.cmake"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/perf-history")
