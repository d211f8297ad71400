load helpers
load planning

# Commits 1 to 9, at noon on the first nine days of March 2020, with two jobs.
setup() {
    common_setup
    { echo jobs: && quick_job a 'matrix: {x: [1, 2]}'; } | write_config
    for day in {1..9}; do
        printf 'commit refs/heads/main\ncommitter T <t@example.invalid> %d +0000\ndata 1\n%d\n' \
            $((1582977600 + day * 86400)) "$day"
    done | git fast-import --quiet
}

# tasks ARGUMENT...: a line for each commit and job.
tasks() {
    perf collect --dry-run "$@" 2>/dev/null | awk '/^[^ ]/ { print $1, $2 }'
}

@test "the oldest commits come first, or on request the coarse ones" {
    assert_planned '1 2 3 4 5 6 7 8 9' --every 1
    assert_planned '1 9 5 3 7 2 4 6 8' --every 1 --coarse-first
    assert_planned '5 6 7 8 9' HEAD~5.. --in-order
}

@test "a history is thinned by count, tag, date and first parent" {
    git tag light HEAD~7
    git tag -a -m Release annotated HEAD~2
    git tag not-a-commit 'HEAD^{tree}'
    assert_planned '1 5 9' --every 4
    assert_planned '2 7' --tags
    TZ=XXX-14 assert_planned '8 9' --since 2020-03-08
    assert_planned '7' --tags --since 2020-03-03
    assert_planned '' --since '2 weeks ago'
    git checkout -q -b side HEAD~1 && commit side && git checkout -q main
    git merge -q --no-ff -m merge side
    assert_planned '9 side merge' HEAD~2.. --in-order
    assert_planned '9 merge' HEAD~2.. --first-parent
}

@test "the complexity collector keeps its own --every" {
    write_config <<<'jobs: {a: {command: ./a, build: make, collectors: complexity}}'
    assert_planned '7 8 9' complexity HEAD~3.. --every 2
    assert_planned '7 9' complexity HEAD~3.. --every-commit 2
    assert_planned '7 9' HEAD~3.. --every 2
}

@test "shards have no overlap and no gaps, and an even load" {
    all=$(tasks --every 1 | sort)
    assert_equal "$(wc -l <<<"$all")" 18
    for count in 2 3; do
        for k in $(seq "$count"); do
            tasks --every 1 --shard "$k/$count" >"$TMPDIR/$count-$k"
            assert_equal "$(wc -l <"$TMPDIR/$count-$k")" $((18 / count))
        done
        assert_equal "$(sort "$TMPDIR/$count"-*)" "$all"
    done
    assert_equal "$(cut -d' ' -f2 "$TMPDIR/2-2" | uniq)" 'a[x=2]'
    run_ok perf collect --shard 3/3
    assert_stderr 'takes 0 of 2'
}

@test "the split ignores the store, the machine and the clone's depth" {
    before=$(tasks --every 1 --shard 2/3)
    run_ok perf collect HEAD~2..
    assert_equal "$(tasks --every 1 --shard 2/3)" "$before"
    assert_equal "$(PERF_MACHINE=other tasks --every 1 --shard 2/3)" "$before"
    newest=$(tasks HEAD~4.. --shard 2/3)
    git clone -q --depth 4 "file://$REPO" ../shallow && cp -r .perf ../shallow && cd ../shallow
    assert_equal "$(tasks --every 1 --shard 2/3)" "$newest"
    run_ok perf collect --dry-run --every 1
    assert_stderr --unshallow
}

@test "a bad shard, count or date is refused" {
    for shard in 0/4 5/4 1/0 2 a/b 1/2/3 /4; do
        run_status 2 perf collect --shard "$shard"
        assert_stderr --shard "$shard"
    done
    run_status 2 perf collect --every 0
    run_status 2 perf collect --since whenever
    assert_stderr "'whenever' is no date"
    run_status 2 perf collect --since 2020-13-01
    run_status 2 perf collect WORK --tags
}

@test "the manual's script, under GNU parallel, measures everything once from three clones" {
    export RUNS=$TMPDIR/runs
    write_config <<'END'
jobs:
  a:
    command: sh -c 'echo $0 $(cat number) >>"$RUNS"' $x
    matrix: {x: [p, q]}
    collectors: {time: {runs: 1, warmup: 0}}
END
    for number in 1 2 3; do commit_file number "$number"; done
    git clone -q --bare . ../remote.git
    sed -n '/^# usage: measure-shard/,/^exit/p' "$PROJECT_ROOT/docs/ci.md" |
        write_script ../measure-shard
    mkdir ../bin && ln -s "$(command -v perf)" ../bin/perf-history
    PATH=${REPO%/*}/bin:$PATH run_ok parallel -j3 ../measure-shard "${REPO%/*}/remote.git" \
        HEAD~3.. ::: 1/3 2/3 3/3
    assert_equal "$(sort "$RUNS" | xargs)" 'p 1 p 2 p 3 q 1 q 2 q 3'

    git clone -q ../remote.git ../reader && cd ../reader
    run_ok perf pull
    run_ok perf collect HEAD~3.. --json
    assert_json '[.measured, .skipped, .failed]' '[0,6,0]'
}
