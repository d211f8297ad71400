#!/usr/bin/env bats
# The complexity collector: which functions and calls it measures, and at which sizes.

load helpers
load traced

setup() {
    setup_traced
}

# Each function of sizes.c has ten samples, over its own range of sizes.
assert_every_size() {
    run_ok perf postprocess regression --json
    assert_tally '.series[] | select(.metric == "wall" and .class) |
        "\(.name | split("(")[0])=\(.count):\(.models[0].from)-\(.models[0].to)"' \
        stated=10:100-1000 watched=10:200-2000 set=10:300-3000 \
        inside_address=10:400-4000 inside_value=10:500-5000 \
        before_address=10:600-6000 before_value=10:700-7000
}

@test "names and globs select functions, and exclude takes them away" {
    instrument gcc -O2 tree.c
    trace --functions slow -- ./program
    assert_samples slow=3
    trace --functions 'step_*' --functions walk -- ./program
    assert_samples step_left=13 step_right=3 walk=3
    trace --functions 's*' --exclude '*_r?ght' --exclude slow -- ./program
    assert_calls step_left=13
}

@test "a build that leaves out the other functions counts the same" {
    configure 'gcc -O2 tree.c' 'functions: [step_left, walk]'
    trace
    assert_tree walk=3 walk/step_left=12 step_left=1
}

@test "without a list, the functions that take the most time are shown" {
    instrument gcc -O2 tree.c
    trace --top 3 -- ./program
    assert_json '[.profiles[0].series[].name] | length <= 3 and any(. == "slow")'
    assert_json "$(totals step_left).calls" 13
}

@test "overloads stay apart, and a name needs no parameters" {
    instrument g++ -O2 overloads.cpp
    trace --functions ns::List::find -- ./program
    assert_samples 'ns::List::find(int)=3' 'ns::List::find(char const*)=1'
    trace --functions 'ns::List::find(int)' -- ./program
    assert_samples 'ns::List::find(int)=3'
}

@test "static functions of one name stay apart, and say which file they are in" {
    instrument gcc -O2 twin_one.c twin_two.c
    trace --functions twin -- ./program
    assert_json '.profiles[0].series | sort_by(.count) | map(.count)' '[3,5]'
    assert_json '.profiles[0].series | sort_by(.count) | map(.name | scan("one|two"))' '["one","two"]'
}

@test "a misspelt name is an error that offers the nearest" {
    instrument gcc -O2 tree.c
    run_status 2 perf collect complexity --functions walk --functions step_lfet -- ./program
    assert_stderr step_lfet step_left
}

@test "a misspelt name is offered the nearest though the build left it out" {
    configure 'gcc -O2 tree.c' 'functions: [step_lfet]'
    run_status 2 perf collect
    assert_stderr step_lfet step_left
}

@test "a run with no event is an error that names the likely cause" {
    gcc -o program "$PROGRAMS/tree.c"
    run_status 2 perf collect complexity -- ./program
    assert_stderr -finstrument-functions
}

@test "every Nth call is timed, of all functions or of one, and all are counted" {
    instrument gcc -O2 many.c
    trace --functions 't?ck' --every 10 -- ./program even 1000
    assert_samples tick=100 tock=100
    assert_calls tick=1000 tock=1000
    trace --functions 't?ck' --every tock=50 -- ./program even 1000
    assert_samples tick=1000 tock=20
    assert_calls tick=1000 tock=1000
}

@test "a bad sampling interval is refused" {
    instrument gcc -O2 many.c
    for every in 0 tick=often tick= tikc=5; do
        run_status 2 perf collect complexity --every "$every" -- ./program even 10
        assert_stderr "${every%=5}"
    done
}

@test "the samples are bounded, and the counts stay exact" {
    instrument gcc -O2 many.c
    trace --functions tick -- ./program even 2000003
    assert_calls tick=2000003
    assert_json "$(series tick).count | . >= 2048 and . <= 4096"
    trace --functions tick --samples 100 -- ./program even 2000003
    assert_calls tick=2000003
    assert_json "$(series tick).count | . >= 50 and . <= 100"
}

@test "the bounded sample favours neither early nor late calls" {
    instrument gcc -O2 many.c
    trace --functions drift --samples 200 -- ./program drifting 20000
    assert_json "$(series drift) | .median > 1000 and .min < .median / 3"
}

@test "the bounded sample spans the sizes" {
    instrument gcc -O2 many.c
    trace --functions grow --samples 500 -- ./program growing 200000
    run_ok perf postprocess regression --json
    assert_json "$(series grow) | .count <= 500 and (.models[0] | .from < 10000 and .to > 190000)"
}

@test "the job's size gives each function a time, a total and a number of calls" {
    instrument gcc -O2 pairs.c
    trace --functions compare --functions scan --size 4,8,16,32,64 --runs 2 -- ./program '$size'
    assert_calls compare=5456 scan=50
    assert_sizes scan 4 64
    assert_json "$(series compare calls) | [.class, .unit, .min, .total]" '["quadratic","count",16,10912]'
    assert_json "$(series scan calls) | [.class, .median]" '["constant",10]'
    assert_json "$(series compare total) | .unit == \"ns\" and .count == 10 and .median > 3 * .min"
}

@test "every way to state a size works from C99" {
    configure 'gcc -O2 -std=c99 -D_POSIX_C_SOURCE=200809L -pedantic -Wall -Wextra -Werror sizes.c' \
        'functions: ["*"], exclude: [main, "use_*"]'
    trace
    assert_every_size
}

@test "every way to state a size works from C++" {
    configure 'clang++ -O2 -x c++ -std=c++11 -pedantic -Wall -Wextra -Werror sizes.c' \
        'functions: ["*"], exclude: [main, "use_*"]'
    trace
    assert_every_size
}

@test "sizes reach a program that was instrumented by hand, from callers that are measured too" {
    instrument gcc -O0 sizes.c
    trace --functions '*' -- ./program
    assert_every_size
}

# bats test_tags=plain-only
@test "a program that states sizes runs without perf" {
    for compiler in 'gcc -static' clang 'g++ -x c++'; do
        $compiler -I"$PROJECT_ROOT/include" -o program "$PROGRAMS/sizes.c"
        run_ok ./program
        assert_equal "$output" "done"
    done
}

@test "a function that is too short to measure gets a warning, and a long one none" {
    instrument gcc -O2 many.c
    trace --functions tick -- ./program even 10000
    assert_json '.profiles[0].warnings | any(test("tick") and test("short"))'
    trace --functions drift -- ./program drifting 100
    assert_json '.profiles[0].warnings // [] | any(test("short"))' false
}

@test "the cost of nested hooks is taken from the caller" {
    instrument gcc -O2 many.c
    trace --functions busy --functions tick -- \
        sh -c 'date +%s%N >start; ./program nested 20000; date +%s%N >end'
    assert_calls busy=50 tick=1000000
    # The hooks are nearly all of the run.
    assert_json "$(series busy).min * 50 < $(($(<end) - $(<start))) / 2"
}

@test "the tree has the calls and times of each path" {
    instrument gcc -O2 tree.c
    trace -- ./program
    run_ok perf show --json
    assert_tree main=1 main/step_left=1 main/walk=3 \
        main/walk/step_left=12 main/walk/step_right=3 main/walk/slow=3
    assert_json "$(totals slow) | .self == .total and .total > 27e6"
    assert_json "$(totals walk) | .total > 27e6 and .self < .total / 3"
    assert_json '.profiles[0].paths | (map(.self) | add) / .[0].total | . > 0.99 and . < 1.01'
}

# bats test_tags=plain-only
@test "the runtime builds for aarch64" {
    command -v aarch64-linux-gnu-gcc || skip "aarch64-linux-gnu-gcc is not installed"
    run_ok aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -O2 -Wall -Wextra -Werror -shared -fPIC \
        -Wl,--no-undefined -I"$PROJECT_ROOT"{,/include} -o runtime.so \
        "$PROJECT_ROOT"/collectors/runtime/*.c
}

@test "a function that is never called is named, and a run without any call fails" {
    printf 'void used(void) {}\nvoid idle(void) {}\nint main(void) { used(); }\n' >idle.c
    cc -g -finstrument-functions idle.c -o program
    trace --functions used,idle -- ./program
    assert_contains "$(json '.profiles[0].warnings[]')" "idle: never called"
    run_status 2 perf collect complexity --functions idle -- ./program
    assert_contains "$output$stderr" "never called the selected functions"
    strip program
    run_status 2 perf collect complexity --functions used -- ./program
    assert_contains "$output$stderr" "stripped"
}

@test "the headers of a compiler outside /usr are not the project's, but those on CPATH are" {
    local kit=$BATS_TEST_TMPDIR/tool,kit
    write_file "$kit/include/kit.h" <<<'static inline int theirs(int n) { return n + 1; }'
    write_file include/own.h <<<'static inline int ours(int n) { return theirs(n); }'
    write_file kit.c <<<$'#include <kit.h>\n#include <own.h>\nint main(void) { return ours(-1); }'
    mkdir "$kit/bin"
    for compiler in gcc clang; do
        write_script "$kit/bin/cc" <<<"exec $(command -v $compiler) -isystem '$kit/bin/../include' \"\$@\""
        configure "CPATH=\$PWD/include cc -DBY_$compiler kit.c" ''
        PATH=$kit/bin:$PATH trace
        assert_tree main=1 main/ours=1
    done
    # What gcc need not instrument costs nothing.
    run_ok objdump --disassemble=theirs "$(grep -rlF --include=program 'GNU C' .git/perf/checkouts | xargs grep -L 'clang version')"
    assert_output "<theirs>:"
    [[ $output != *__cyg_profile* ]]
}
