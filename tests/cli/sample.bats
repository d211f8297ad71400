#!/usr/bin/env bats
# The sample collector. Every planted share is many times what a test asks of it.

load helpers

SOURCES=$PROJECT_ROOT/tests/programs/sample
FUNCTIONS='.profiles[0].functions | INDEX(.name)'
# shellcheck disable=SC2016 # jq's variables
PATHS='.profiles[0].paths as $all
    | def route: (if .parent then ($all[.parent] | route) + ">" else "" end) + .name;
    $all | map({(route): .share}) | add'

setup_file() {
    [[ $(uname -m) =~ x86_64|aarch64 ]] || skip "sampling needs x86-64 or AArch64"
    export SCENES=$BATS_FILE_TMPDIR/scenes FORBID=$BATS_FILE_TMPDIR/forbid
    cc -O2 -g -fomit-frame-pointer -pthread "$SOURCES/scenes.c" -o "$SCENES" -ldl
    cc -O2 -shared -fPIC "$SOURCES/scenes.c" -o "$SCENES.so"
    cc "$SOURCES/forbid.c" -o "$FORBID"
}

setup() {
    common_setup
    commit
    perf init --no-hook >/dev/null 2>&1
}

# measure [OPTION...] -- COMMAND...: leaves the profile in $output.
measure() {
    run_ok perf collect sample --job it --force --json --samples 120 --budget 60s "$@"
}

needs_events() {
    perf collect sample --job probe --source events --runs 1 -- true &>/dev/null ||
        skip "perf_event_open is forbidden"
}

# recorded FILE HEAVY LIGHT: a profile with that many samples of a millisecond in two functions.
recorded() {
    printf 'main;heavy %s000000\nmain;light %s000000\n' "$2" "$3" >stacks.folded
    perf export stacks.folded --format json |
        jq '.profiles[0].call_tree += {unit: "ns", sampled: true, sample_cost: 1000000}' >"$1"
}

@test "sample: both sources give the tree from main, with inlined functions" {
    for source in auto timer; do
        measure --source "$source" -- "$SCENES" split
        assert_json "$PATHS"' | [.["main>heavy>spin"] > 0.6, .["main>light>spin"] > 0]' '[true,true]'
        assert_json "$FUNCTIONS"' | [has("_start"), has("__libc_start_main")]' '[false,false]'
        assert_json '.profiles[0].tree_samples >= 120' true
    done
}

@test "sample: threads, forks, children and loaded libraries are followed" {
    for source in auto timer; do
        measure --source "$source" -- sh -c "'$SCENES' spread '$SCENES.so'; true"
        assert_json "$FUNCTIONS | [.worker, .child, .plugged] | map(.share > 0.08)" '[true,true,true]'
        assert_json "$PATHS"' | [has("worker>heavy"), has("main>spread>child>heavy")]' '[true,true]'
    done
}

@test "sample: recursion is folded, also where the stack is too deep to be read whole" {
    measure -- "$SCENES" recurse
    assert_json "$PATHS"' | .["main>ping>pong>ping>light"] > 0.7' true
    assert_json '.profiles[0].paths | map(select(.name == "pong" and .share > 0.3)) | length' 1
}

@test "sample: stacks pass through the vDSO and through a signal's frame" {
    measure -- "$SCENES" vdso
    assert_json "$PATHS"' | .["main>in_vdso"] > 0.7' true
    measure -- "$SCENES" signal
    assert_json "$FUNCTIONS | [.main, .handler] | map(.share > 0.7)" '[true,true]'
}

@test "sample: a build gets lines, and time in libc goes to the line that called it" {
    cp "$SOURCES/scenes.c" .
    write_config <<'END'
build: cc -O2 -pthread scenes.c -o scenes -ldl
jobs: {libc: {command: ./scenes libc, collectors: {sample: {rate: 1000, samples: 60}}}}
END
    commit
    run_ok perf collect --json
    assert_json '.profiles[0].lines[0] | [.file, .function, .line]' \
        "[\"scenes.c\",\"in_libc\",$(grep -n 'the calling line' scenes.c | cut -d: -f1)]"
    run_ok perf show lines
    assert_contains "$output" 'sink += strlen(start);' '% ±'
}

@test "sample: a program shorter than one period is run until there are enough samples" {
    needs_events
    measure --rate 50 -- "$SCENES" split 200000
    assert_json '.profiles[0] | [.tree_samples >= 120, .series[0].count > 3]' '[true,true]'
    assert_json "$FUNCTIONS | .heavy.total > 2 * .light.total" true
    measure --runs 2 -- "$SCENES" split 200000
    assert_json '.profiles[0].series[0].count' 2
}

@test "sample: the tree is that of the largest size" {
    measure --size 1000,5000000 -- "$SCENES" split '$size'
    assert_json '.profiles[0] | [.lines_size, (.series[0].by_size | length)]' '[5000000,2]'
    assert_json "$FUNCTIONS | .heavy.share > 0.6" true
}

@test "sample: a stripped program and a static one are sampled as they are" {
    strip -o bare "$SCENES"
    measure -- ./bare split
    assert_json "$PATHS"' | .["[bare]"] > 0.7' true
    needs_events
    cc -O2 -static -pthread "$SOURCES/scenes.c" -o static -ldl 2>/dev/null
    measure -- ./static split
    assert_json "$PATHS"' | .["main>heavy"] > 0.6' true
    measure --source timer --runs 1 -- ./static split 30000000
    assert_json '.profiles[0].warnings[0] | contains("static")' true
}

@test "sample: where perf_event_open is forbidden, the timer serves" {
    run_ok "$FORBID" perf collect sample --json --samples 30 -- "$SCENES" split
    assert_json '.profiles[0].method' timer
    assert_json "$FUNCTIONS | .heavy.share > 0.4" true
    run "$FORBID" perf collect sample --source events -- true
    assert_contains "$output" "perf_event_open is refused" "source: auto"
}

@test "sample: check names the function that got slower, and not those that chance moved" {
    cp "$SOURCES/scenes.c" .
    write_config <<'END'
build: cc -O2 -fno-inline -pthread scenes.c -o scenes -ldl
jobs: {split: {command: ./scenes split 500000, collectors: sample}}
END
    commit
    sed -i 's/^    spin(amount);/    for (long i = 0; i < 300 * amount; i++) sink += 3;/' scenes.c
    commit
    run_status 1 perf check HEAD~1 HEAD
    assert_contains "$output" light
    refute_contains "$output" heavy "[start and exit]"
}

@test "sample: the work of the loader and of libc before main is one root" {
    needs_events
    measure -- "$SCENES" nothing
    assert_json "$PATHS"' | [.["[start and exit]"] > 0.5, has("__libc_early_init")]' '[true,false]'
}

@test "sample: a command that fails leaves its reason and no tree" {
    run --separate-stderr perf collect sample --json -- sh -c "'$SCENES' split; exit 3"
    assert_contains "$output" "exited with 3"
    assert_json '.profiles[0].functions | length' 0
}

@test "sample: shares carry their error, and a difference within it is no change" {
    recorded old.json 900 100
    recorded near.json 900 125
    recorded far.json 900 300
    run_ok perf show old.json table
    assert_contains "$output" '90.0% ±1.9' '10.0% ±1.9'
    run_ok perf show old.json
    assert_contains "${output#*light}" main
    run_ok perf compare old.json near.json flame -o near.svg
    refute_contains "$(<near.svg)" 'was 100 ms (+25%)'
    assert_contains "$(<near.svg)" 'was 100 ms (within the sampling error)'
    run_ok perf compare old.json far.json flame -o far.svg
    assert_contains "$(<far.svg)" 'was 100 ms (3.0x)'
}

@test "valgrind's tree has main for a root, apart from the start-up code" {
    command -v valgrind >/dev/null || skip "valgrind is missing"
    run_ok perf collect instructions --source valgrind --json -- "$SCENES" split 10000
    assert_json '.profiles[0].paths | map(select(.parent == null).name) | sort' \
        '["[start and exit]","main"]'
    assert_json '.profiles[0] | ([.paths[].self] | add) == .series[0].total' true
}

@test "a call graph's recursion does not draw cost away from the true callers" {
    # run calls dispatch, which comes back to run through start; only then does execute do the work.
    printf '%s\n' 'events: Ir' 'fn=main' 'cfn=run' 'calls=1 0' '0 1000' \
        'fn=run' 'cfn=dispatch' 'calls=1 0' '0 1000' 'cfn=execute' 'calls=1 0' '0 999' \
        'fn=dispatch' 'cfn=start' 'calls=1 0' '0 1000' 'cfn=work' 'calls=9 0' '0 999' \
        'fn=start' '0 1' 'cfn=run' 'calls=1 0' '0 999' \
        'fn=execute' 'cfn=dispatch' 'calls=9 0' '0 999' 'fn=work' '0 999' >callgrind.out
    run_ok perf show callgrind.out --json
    assert_json "$FUNCTIONS | .execute.total > 990" true
}
