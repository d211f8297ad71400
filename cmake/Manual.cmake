# The manual pages, the config's JSON Schema and the shells' completions. Linux perf owns perf.1,
# the pages perf-COMMAND.1 and bash's completions/perf, so nothing here has one of those names.

set(data "${CMAKE_INSTALL_DATADIR}")
# bash and fish load a completion by the name of the command, and zsh by its first line.
foreach(name perf-history perf)
  install(FILES completions/perf-history.fish DESTINATION "${data}/fish/vendor_completions.d"
          RENAME ${name}.fish)
  install(FILES completions/perf-history.bash DESTINATION "${data}/bash-completion/completions"
          RENAME ${name}.bash)
endforeach()
set(zsh_folder site-functions)
if(EXISTS /etc/debian_version)
  # Debian's zsh looks in site-functions only under /usr/local. The prefix is known when installing.
  set(zsh_folder "\${zsh_folder}")
  install(CODE [[
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES "(^|/)usr/?$")
      set(zsh_folder vendor-completions)
    endif()]])
endif()
install(FILES completions/perf-history.zsh DESTINATION "${data}/zsh/${zsh_folder}"
        RENAME _perf-history)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No manual pages or JSON Schema: perf writes them, and cannot run here")
  return()
endif()

set(manual "${PROJECT_BINARY_DIR}/manual")
add_custom_command(OUTPUT "${manual}/config.schema.json"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${manual}"
  COMMAND perf manual "${manual}"
  DEPENDS perf
  VERBATIM)
add_custom_target(manual ALL DEPENDS "${manual}/config.schema.json")
install(DIRECTORY "${manual}/man1" "${manual}/man5" "${manual}/man7"
        DESTINATION "${CMAKE_INSTALL_MANDIR}")
install(FILES "${manual}/config.schema.json" DESTINATION "${data}/perf-history")
