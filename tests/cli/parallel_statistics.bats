load helpers

# program LEAF_US BETWEEN: eight tasks that sleep, with BETWEEN after each start.
program() {
    write_file tasks.c <<END
#include <perf_parallel.h>
#include <unistd.h>
struct Leaf { int us; };
parallel(Sleep, Leaf) { usleep(P_(us)); }
int main(void)
{
    for (int i = 0; i < 8; i++) {
        struct Leaf leaf = {$1};
        PCall(Sleep, &leaf);
        $2;
    }
    Wait();
}
END
}

faulty_program() {
    write_file tasks.c <<'END'
#include <perf_parallel.h>
struct Part { int *cells; };
parallel(Fill, Part)
{
    PWrite(P_(cells), (int[3]){0}, 3, sizeof(int));
}
int main(void)
{
    int *cells = PAlloc(9, sizeof(int)), first;
    for (int i = 0; i < 4; i++)
        PCall(Fill, &(struct Part){cells + 2 * i});
    Wait();
    PFree(cells, 9, sizeof(int));
    PRead(&first, cells, 1, sizeof(int));
    return PChoice(!PAlloc(5, 2));
}
END
}

configure() {
    write_config <<'END'
build: cc -o tasks tasks.c
jobs:
  tasks:
    command: ./tasks
    collectors: {parallel: {runs: 1}}
    check: {threshold: 100%}
END
}

# import_figures WORK SPAN: as the samples of a new commit.
import_figures() {
    commit
    jq -n --argjson work "$1" --argjson span "$2" '{version: 1, profiles: [{
        job: "tasks", collector: "parallel", outcome: "ok", series: [
            {name: "tasks", metric: "work", unit: "ns", values: [$work]},
            {name: "tasks", metric: "span", unit: "ns", values: [$span]},
            {name: "tasks", metric: "parallelism", unit: "x", higher_is_better: true,
             values: [$work / $span]}]}]}' >"$TMPDIR/figures.json"
    perf import "$TMPDIR/figures.json"
}

verdicts() {
    json '[.changes[] | "\(.metric) \(.verdict)"] | join(", ")'
}

@test "check and bisect find lost parallelism where the work is the same" {
    configure
    program 8000 ''
    commit "Parallel"
    program 8000 'Wait()'
    commit "Serial"
    commit "Later"
    run_status 1 perf check HEAD~2 HEAD~ --json
    assert_equal "$(verdicts)" 'work unchanged, span regression, parallelism regression'
    run_ok perf bisect HEAD~2 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~)"
}

@test "parallelism changes for the gate only when the span does" {
    import_figures 64000 1000
    import_figures 16000 1000
    run_ok perf check --stored --json
    assert_equal "$(verdicts)" 'work improvement, span unchanged, parallelism unchanged'
    import_figures 1000 250
    run_ok perf check --stored --json
    assert_equal "$(verdicts)" 'work improvement, span improvement, parallelism unchanged'
    # A level must last, or the return from it is taken for the end of a lucky run.
    for _ in 1 2; do import_figures 1000 250; done
    import_figures 1000 1000
    run_status 1 perf check --stored --json
    assert_equal "$(verdicts)" 'work unchanged, span regression, parallelism regression'
    import_figures 4000 1000
    run_status 1 perf check --stored --json
    assert_equal "$(verdicts)" 'work regression, span unchanged, parallelism unchanged'
}

@test "log colours a fall in parallelism only when the span grew" {
    import_figures 64000 1000
    import_figures 16000 1000
    run_ok perf log -n 1 --color always
    assert_output "parallelism 16"
    refute_output $'\e[31m'
    import_figures 16000 4000
    run_ok perf log -n 1 --color always
    assert_output $'\e[31mparallelism'
}

@test "the site and the history picture call a fall in parallelism worse only when the span grew" {
    local work
    for work in 64000 64000 64000 16000 16000 16000; do import_figures $work 1000; done
    run_ok perf show history --metric parallelism -o -
    assert_output 'likely step down'
    refute_output ', worse'
    run_ok perf site -o "$TMPDIR/site"
    assert_contains "$(<"$TMPDIR/site/index.html")" 'No regression'
    for _ in 1 2 3; do import_figures 16000 16000; done
    run_ok perf show history --metric parallelism -o -
    assert_output 'likely step down, worse'
    run_ok perf site -o "$TMPDIR/site"
    assert_equal "$(xmllint --xpath 'count(//*[@id="worse"]//tbody/tr)' "$TMPDIR/site/index.html")" 2
}

@test "collect and show report races, reads after free and leaks with their lines" {
    local race='race: the write at tasks.c:5 in Fill may run together with the write at tasks.c:5 in Fill (3 times)'
    local stale='read after free: the read at tasks.c:14 in main follows the free at tasks.c:13 in main'
    local leak='leak: the allocation at tasks.c:15 in main is never freed (10 B in 1 block)'
    configure
    faulty_program
    commit
    run_ok perf collect
    assert_stderr "$race" "$stale" "$leak"
    run_ok perf show
    assert_output "$race" "$stale" "$leak" '14 | PRead(&first' '4 tasks, depth 1' '48 B written'
    run_ok perf show --json
    assert_json '.profiles[0].parallel | [.tasks, .depth, .traffic.read, .traffic.written]' '[4,1,4,48]'
    assert_json '.profiles[0].parallel | ([.procedures[].span] | add) == .span'
    assert_json '[.profiles[0].parallel.races[] | .count, (.operations[] | [.line, .activation, .offset])]' \
        '[3,[5,2,8],[5,1,0]]'
    assert_json '[.profiles[0].parallel.memory_errors[].kind]' '["read-after-free","leak"]'
    run_ok perf log
    assert_output work span parallelism
    refute_output Fill grain
}

@test "the graph passes through JSON, push and pull, and a damaged one is refused" {
    configure
    faulty_program
    commit
    perf collect
    perf export >first.json
    jsonschema -i first.json "$PROJECT_ROOT/docs/profiles.schema.json"
    local expected
    expected=$(perf show --json | gojq -c '.profiles[0].parallel')
    run_ok perf show first.json --json
    assert_json '.profiles[0].parallel' "$expected"

    git init -q --bare "$TMPDIR/remote"
    git remote add origin "$TMPDIR/remote"
    PERF_STORE=$TMPDIR/second run_ok perf import first.json
    assert_output 'a task graph'
    PERF_STORE=$TMPDIR/second perf push --all
    export PERF_STORE=$TMPDIR/third
    perf pull
    run_ok perf fsck
    run_ok perf export
    assert_json '.profiles[0].task_graph' "$(gojq -c '.profiles[0].task_graph' first.json)"

    local edit
    for edit in '.vertices[1] = "read 0 1"|vertex 1 must be "read SITE OFFSET COUNT SIZE [BLOCK]"' \
        '.vertices[1] = "segment 0 -5"|vertex 1 must be "segment SITE NS"' \
        '.vertices[1] = 7|vertex 1 must be a text that begins with its kind' \
        '.vertices[1] = "wait 999"|at vertex 1, the task graph names a site that it lacks' \
        "del(.vertices[-1])|stops before the program's end" \
        ".root = 999|'root' is no index" \
        '.sites[1] = .sites[0]|site 1 repeats site 0'; do
        jq ".profiles[0].task_graph |= (${edit%%|*})" first.json >bad.json
        run_status 2 perf import bad.json
        assert_stderr bad.json: "${edit#*|}"
    done
}
