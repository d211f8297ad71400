# Two sets of flags, apart because what runs inside or around the user's program is never sanitised.

add_library(perf_warnings INTERFACE)
target_compile_definitions(perf_warnings INTERFACE _GNU_SOURCE)
target_compile_options(perf_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings
  -Wstrict-prototypes -Wmissing-prototypes
  # Tables leave out the fields that they do not need, and messages are cut short on purpose.
  -Wno-missing-field-initializers $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
  # Named constants are enums, which in C are plain ints. Only C++ forbids mixing them with doubles.
  $<$<C_COMPILER_ID:Clang>:-Wno-enum-float-conversion>
  $<$<BOOL:${PERF_STRICT}>:-Werror>)

add_library(perf_sanitizers INTERFACE)
if(PERF_SANITIZE)
  set(sanitizer_flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(perf_sanitizers INTERFACE ${sanitizer_flags} -O1 -g1 -fno-omit-frame-pointer)
  target_link_options(perf_sanitizers INTERFACE ${sanitizer_flags})
endif()
if(PERF_COVERAGE)
  target_compile_options(perf_sanitizers INTERFACE --coverage -O0)
  target_link_options(perf_sanitizers INTERFACE --coverage)
endif()
