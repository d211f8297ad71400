#!/usr/bin/env bats
# The roads by which a regression might get past the gate. The jobs report counts that files give.
# shellcheck disable=SC2016 # the variables are the config's

load helpers

readonly COUNTED="collectors: {regex: {pattern: '(.+)', metric: instructions, unit: count, runs: 2, warmup: 0}}"

# configure [JOB KEYS]: the job's count is the product of the files a and b.
configure() {
    write_config <<<"jobs: {app: {command: sh cost, $COUNTED, ${1-}}}"
}

setup() {
    common_setup
    configure
    echo 'echo $(($(cat a) * $(cat b) * ${FACTOR-1}))' >cost
    echo 1000 | tee a >b
    commit Base
    git tag base
}

@test "an acceptance covers its own commit, and not the rest of the range" {
    commit_file a 1050 $'Dearer\n\nPerf-Accept: app -- worth it'
    commit_file other 1
    run_ok perf check base
    assert_output 'accepted: worth it'
    commit_file b 9000
    run_status 1 perf check base
    assert_output "got worse in $(git rev-parse --short=7 HEAD~2)..$(git rev-parse --short=7 HEAD) too (9.0x)"
    commit $'Sorry\n\nPerf-Accept: app'
    run_status 1 perf check base
    commit_file b 1000
    run_ok perf check base
}

@test "an acceptance on a merged branch covers neither its neighbours nor main" {
    git checkout -q -b topic
    commit_file a 2000 $'Dearer\n\nPerf-Accept: app'
    git checkout -q main
    commit_file other 1
    git merge -q -m Merge topic
    run_ok perf check base
    git reset -q --hard HEAD~
    git checkout -q topic
    commit_file b 1100
    git checkout -q main
    git merge -q -m Merge topic
    run_status 1 perf check
    git reset -q --hard HEAD~
    git merge -q --no-commit topic~
    commit_file b 1100
    run_status 1 perf check
}

@test "a change is judged by the stricter rules, and loosening them takes an acceptance" {
    local keys
    for keys in 'check: {threshold: 50%}' 'check: {rules: [{ignore: true}]}'; do
        git reset -q --hard base
        configure "$keys"
        commit_file a 1200
        run_status 1 perf check --json
        assert_json '[.changes[0].verdict, .jobs[0].state]' '["regression","loosened"]'
    done
    git reset -q --hard base
    configure 'check: {threshold: 50%}'
    run_ok perf check HEAD WORK
    commit
    run_status 1 perf check
    assert_output 'threshold of 50% in place of 1%' 'the config was weakened'
    perf accept -m noisy
    commit_file a 1200
    run_ok perf check base
}

@test "each side gets its own build and env, unless the edit is not committed" {
    configure 'env: {FACTOR: 3}'
    run_ok perf check HEAD WORK
    commit
    run_status 1 perf check --json
    assert_json '.changes[0].ratio | round' 3
    configure 'build: echo 5000 >a'
    commit
    run_status 1 perf check base --json
    assert_json '.changes[0].ratio | round' 5
}

@test "a renamed job and a changed command are still compared" {
    sed -i 's/app:/next:/' .perf/config.yml
    commit
    run_ok perf check
    assert_output "give it 'was: [app]'"
    git mv cost price
    sed -i 's/sh cost/sh price/' .perf/config.yml
    commit_file a 3000
    run_status 1 perf check
    assert_output 'next regex instructions: 3.0x' 'so it ran its own'
}

@test "a threshold since a tag stops a creep, less what was accepted" {
    configure 'check: {threshold: 4%, rules: [{since: base, threshold: 5%}]}'
    git add -A && git commit -q --amend -m Base && git tag -f base >/dev/null
    commit_file a 1030
    run_ok perf check
    commit_file a 1060
    run_status 1 perf check
    assert_output '+6.0% since base, where the limit is 5%'
    perf collect base &>/dev/null
    perf collect base.. &>/dev/null
    run_ok perf log -n 1
    assert_output '+6.0% since base, over the limit'
    perf accept HEAD~
    run_ok perf check
    commit_file a 1095
    run_status 1 perf check HEAD~ HEAD
    git reset -q --hard HEAD~3
    commit_file a 1030
    commit_file a 1060 $'Wanted\n\nPerf-Accept: *'
    commit_file a 1092
    run_status 1 perf check
    assert_output "since base"
    git tag -d base
    run_status 2 perf check
    assert_stderr 'git fetch --tags'
}

@test "a build that is the same but for comments runs once, on one side" {
    write_config <<<"{build: cc -g app.c -o app, jobs: {app: {command: ./app && echo >>$TMPDIR/runs}}}"
    commit_file app.c 'int main(void) { return 0; }'
    commit_file app.c "/* It does nothing. */$(printf '\n%.0s' {1..300})int main(void)
        {$(printf '\n%.0s' {1..300})return 0; }"
    run_ok perf check --json
    assert_json '[.changes[].ratio] | unique' '[1]'
    assert_equal "$(wc -l <"$TMPDIR/runs")" 1
}

# import_both OLD NEW: each is a list of NAME=TIME, as Google Benchmark would report them.
import_both() {
    local side
    for side; do
        commit
        jq -n --arg side "$side" '{context: {}, benchmarks: [$side | splits(" ") | split("=") |
            {name: .[0], run_type: "iteration", iterations: 1, time_unit: "ns", misses: .[1] | tonumber,
             real_time: .[1] | tonumber, cpu_time: .[1] | tonumber}]}' >"$TMPDIR/side.json"
        perf import "$TMPDIR/side.json" --job suite >/dev/null
    done
}

@test "a smaller size is judged, and a long report leads with it and folds the rest" {
    local same
    same=$(printf 'Same%s=5000 ' {a..z})
    import_both "${same}Pack/0=1000 Pack/1=1000 Pack/2=1000" "${same}Pack/0=1000 Pack/1=10000 Pack/2=1000"
    run_status 1 perf check --job suite
    assert_contains "${lines[0]}" 'Pack wall: 10x at n = 1, though not at the largest size'
    assert_output '52 series that show no change' 'suite wall: +8.9% as the geometric mean of 27'
    refute_output Samez
    run_status 1 perf check --job suite --all
    assert_output Samez
    run_status 1 perf check --job suite --format markdown
    assert_output '<details><summary>52 series'
    run_ok perf compare HEAD~ HEAD --metric misses --series Pack --json
    assert_json '[.changes[] | [.metric, .verdict]]' '[["misses","regression"]]'
}

@test "a benchmark that worked and now reports an error is a failure, once" {
    local good='{"name": "Read", "run_type": "iteration", "iterations": 1, "real_time": 5, "cpu_time": 5, "time_unit": "ms"}'
    local bad='{"name": "Verify", "run_type": "iteration", "error_occurred": true, "error_message": "bad sum"}'
    write_config <<<'jobs: {app: {command: cat out.json, collectors: {import: {runs: 2}}}}'
    commit_file out.json "{\"context\": {}, \"benchmarks\": [$good, ${good/Read/Verify}]}"
    commit_file out.json "{\"context\": {}, \"benchmarks\": [$good, $bad]}"
    run_status 2 perf check
    assert_output 'fails on the new side' Verify 'bad sum'
    refute_output gone
    perf collect HEAD~2.. &>/dev/null
    run_status 2 perf check --stored
    commit_file out.json "{\"context\": {}, \"benchmarks\": [$bad, $good]}"
    run_ok perf check
    assert_output 'on both sides' Verify
}
