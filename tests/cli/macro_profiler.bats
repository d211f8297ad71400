load helpers
# bats file_tags=plain-only

PROGRAMS=$PROJECT_ROOT/tests/programs/macro_profiler

# compile COMPILER ARGUMENT...
compile() {
    "$1" -I"$PROJECT_ROOT/include" -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror \
        -o program "${@:2}"
}

play() {
    compile gcc -O2 -pthread "$PROGRAMS/scenes.c" "$PROGRAMS/other.c"
    run_ok ./program "$1"
}

# assert_lines FILE NAMES: the first word of each line, with a dot for END.
assert_lines() {
    assert_equal "$(cut -d' ' -f1 "$1" | sed 's/^END$/./' | xargs)" "$2"
}

FACT="main $(printf 'fact %.0s' {1..10})$(printf '. %.0s' {1..10})."

@test "fact(10) gives 22 lines in the exact format, from C99 and C++" {
    for compiler in 'gcc -std=c99 -O0' 'gcc -O2' 'clang -std=c99 -O2' 'g++ -xc++ -O2' \
        'clang++ -xc++ -std=c++11'; do
        # shellcheck disable=SC2086 # the compiler and its flags
        compile $compiler "$PROGRAMS/fact.c"
        before=$(date +%s)
        ./program
        assert_lines profile.log "$FACT"
        assert_equal "$(grep -cE '^(main|fact|END) -- time : [0-9]{10}\.[0-9]{6}s$' profile.log)" 22
        cut -d' ' -f5 profile.log | sort -c
        seconds=$(sed -n '1s/.* \([0-9]*\)\..*/\1/p' profile.log)
        ((seconds >= before && seconds <= $(date +%s) + 1))
    done
}

@test "NPROFILE compiles it away" {
    compile gcc -DNPROFILE "$PROGRAMS/fact.c"
    ./program
    [[ ! -e profile.log ]]
    refute_contains "$(nm program)" perf_log
}

@test "every kind of return ends its call, across source files, and keeps errno" {
    play returns
    assert_lines profile.log 'main unbraced . unbraced falls_off . . passes_on other . . .'
}

@test "exit ends all open calls" {
    play exit
    assert_lines profile.log 'main exits falls_off . . .'
}

@test "a call that longjmp skipped ends with its caller" {
    play longjmp
    assert_lines profile.log 'main catches jumps . . .'
}

@test "each thread has a file of its own" {
    play threads
    assert_lines profile.log 'main .'
    assert_equal "$(wc -l profile.*.*.log | awk '$2 != "total" { print $1 }' | xargs)" '40002 40002 40002'
}

@test "a forked child logs its own calls alone, also if it leaves by _exit" {
    play fork
    assert_lines profile.log 'main splits . .'
    assert_lines profile.*.*.log 'passes_on other . .'
}

@test "a log that cannot be written is reported, and the program goes on" {
    compile gcc "$PROGRAMS/fact.c"
    mkdir profile.log
    run_ok ./program
    assert_stderr profile.log
}

@test "standard C alone gives the same calls, and a patched return closes each one" {
    compile gcc -DPERF_PROFILE_PORTABLE "$PROGRAMS/fact.c"
    ./program
    assert_lines profile.log "$FACT"
    compile gcc -DPERF_PROFILE_PORTABLE -DPERF_PROFILE_PATCH_RETURN -Wno-shadow "$PROGRAMS/fact.c"
    ./program
    assert_lines profile.log "main . $(printf 'fact . %.0s' {1..10} | xargs)"
}
