# The fork server of perf hunt, which goes with the counting runtime.

if(TARGET perf-counts)
  file(GLOB hunt_sources CONFIGURE_DEPENDS collectors/runtime/hunt/*.c)
  add_library(perf-hunt SHARED ${hunt_sources})
  set_target_properties(perf-hunt PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(perf-hunt PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(perf-hunt PRIVATE -O2 -fno-stack-protector -fasynchronous-unwind-tables)
  # The unwinder is linked in, so that the library needs libc alone.
  target_link_options(perf-hunt PRIVATE -static-libgcc LINKER:-z,now LINKER:--exclude-libs,ALL)
  target_link_libraries(perf-hunt PRIVATE ${CMAKE_DL_LIBS})
  perf_support(perf-hunt)
endif()
