load helpers

# sorts POWER: a table whose time is size^POWER.
sorts() {
    awk -v power="$1" 'BEGIN {
        print "name,size,time_us"
        for (n = 100; n <= 12800; n *= 2)
            for (i = 0; i < 5; i++) printf "sort,%d,%.1f\n", n, n ^ power * (1 + i / 200)
    }'
}

stored_files() {
    git -C .perf/store rev-list --objects --all | wc -l
}

two_commits() {
    commit First
    commit Second
    sorts 1 | perf import - --job bench --rev HEAD~
    sorts 2 | perf import - --job bench
}

@test "imports form one history for log, show, compare, check and site" {
    two_commits
    run_ok perf log --json
    assert_json '[.commits[].results[] | [.job, .collector, .class]]' \
        '[["bench","import","quadratic"],["bench","import","linear"]]'
    run_ok perf show HEAD~ --json
    assert_json '.profiles[0].series[0] | [.unit, .min, .count]' '["ns",100000,40]'
    run_ok perf compare HEAD~ HEAD --json
    assert_json '.changes[0] | [.from_class, .to_class]' '["linear","quadratic"]'
    run_status 1 perf check
    assert_equal "$(git status --porcelain)" ''
    run_ok perf site -o "$TMPDIR/site"
    grep -rq quadratic "$TMPDIR/site"
}

@test "check judges imported results beside the configured jobs" {
    two_commits
    write_config <<<'jobs: {other: {command: "false"}}'
    run_status 1 perf check --json
    assert_json '[.changes[].job, .jobs[].job]' '["bench","other"]'
    run_status 1 perf check --job bench --json
    assert_json '.jobs' '[]'
    run_status 2 perf check --job nothing
    assert_stderr "no job in"
}

@test "importing twice stores once, and other samples take the place of the first" {
    commit
    sorts 1 >a.csv
    mkdir again && sed 's/$/\r/' a.csv >again/a.csv
    run_ok perf import a.csv again/a.csv --json
    assert_json '[.stored, .profiles[0].series[0].count]' '[1,40]'
    local before
    before=$(stored_files)
    run_ok perf import again/a.csv
    assert_output 'a: already stored'
    assert_equal "$(stored_files)" "$before"
    sorts 2 | perf import - --job a
    run_ok perf import a.csv
    assert_output 'a: replaced'
    run_ok perf show --json
    assert_json '[.profiles[].series[].class]' '["linear"]'
}

@test "a broken file stores nothing and does not stop the others" {
    commit
    sorts 1 >good.csv
    { sorts 1 && echo sort,100,fast; } >bad.csv
    run_status 2 perf import bad.csv missing.csv good.csv --json
    assert_stderr "bad.csv:42: 'fast'" missing.csv
    assert_json '[.errors[].file]' '["bad.csv","missing.csv"]'
    run_ok perf show --json
    assert_json '[.profiles[].job]' '["good"]'
}

@test "files of one job are joined, unless they cannot be" {
    commit
    printf 'name,time_ns\na,1\nb,2\n' >one.csv
    printf 'name,time_ns\nb,4\nc,5\n' >two.csv
    printf 'name,size,time_ns\nd,1,1\nb,1,4\n' >sized.csv
    run_status 2 perf import one.csv two.csv sized.csv --job all
    assert_stderr 'sized.csv cannot join one.csv'
    run_ok perf show --json
    assert_json '[.profiles[].series[] | [.name, .total]]' '[["a",1],["b",6],["c",5]]'
}

@test "a file name that changes with the commit gets a hint" {
    sorts 1 | tee run-1.csv >run-2.csv
    commit
    perf import run-1.csv
    commit
    run_ok perf import run-2.csv
    assert_stderr 'the commit before has run-1' --job
}

@test "an exported range returns to its own commits" {
    two_commits
    perf import - --job first --rev HEAD~ <<<'7'
    git checkout -q --detach
    perf export "$(git commit-tree -m Unrelated 'HEAD^{tree}')..HEAD" -o "$TMPDIR/all.json"
    local log
    log=$(perf log --json)
    git clone -q . ../clone && cd ../clone
    PERF_MACHINE=other perf import "$TMPDIR/all.json"
    assert_equal "$(perf log --json)" "$log"
    run_status 2 perf import "$TMPDIR/all.json" --rev HEAD
    assert_stderr 'holds several commits'
    new_repo ../stranger && commit Other
    run_status 2 perf import "$TMPDIR/all.json"
    assert_stderr 'which this repository lacks'
}

@test "check runs a job of the import collector, and does not also judge what it stored" {
    write_config <<<'jobs: {bench: {command: cat out.csv, collectors: [import]}}'
    sorts 1 >out.csv && commit First
    sorts 2 >out.csv && commit Second
    perf collect HEAD~ && perf collect
    run_status 1 perf check --json
    assert_json '[.changes[].name]' '["sort"]'
}

@test "numbers without a unit can be read back from the store" {
    commit
    printf 'name,value\nwork,5\nwork,7\n' >plain.csv
    perf import plain.csv
    run_ok perf show --json
    assert_json '.profiles[0].series[0] | [.unit, .median]' '["",6]'
}
