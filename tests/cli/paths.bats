load helpers
load planning

watch() {
    { echo jobs: && quick_job a "paths: $1"; } | write_config
}

@test "paths are files, folders and patterns, and ! excludes" {
    commit_file README 1 root
    commit_file src/a.c 1 source
    commit_file 'src/my docs/é.md' 1 doc
    commit_file lib/deep/b.h 1 header
    commit_file src2/c 1 other
    git rm -q src/a.c && commit removal
    while IFS='|' read -r paths expected; do
        watch "$paths"
        assert_planned "$expected" --every 1 --in-order
    done <<'END'
./src/|source doc removal
[src, "!src/my docs"]|source removal
["*.h", README]|root header
["src/**/*.c"]|source removal
["l*b"]|header
["!src", "!*.h"]|root other
END
    watch scr
    run_ok perf collect
    assert_stderr "'scr' in the paths of job 'a' matches no tracked file"
    assert_planned removal --force
    run_status 2 perf show
    assert_stderr "run: perf collect --force HEAD"
    watch src
    run_status 2 perf show
    assert_stderr "run: perf collect HEAD"
    watch scr
    run_ok perf status
    assert_stderr "'scr' in the paths"
    watch ../outside
    run_status 2 perf collect
    assert_stderr "'paths' of job 'a'" "'../outside' lies outside the repository"
    run_ok perf status
    watch /src
    run_status 2 perf collect
    assert_stderr config.yml:2 relative
}

@test "merges, thinned ranges and a shallow clone's edge" {
    watch src
    commit_file src/a 1 root
    git checkout -q -b code && commit_file src/a 2 code
    git checkout -q -b prose main && commit_file README 1 prose
    git checkout -q main
    git merge -q --no-ff -m merge-code code
    git merge -q --no-ff -m merge-prose prose
    commit last
    assert_planned 'root merge-code' --first-parent
    assert_planned 'root last' --first-parent --every 3
    git clone -q --depth 2 "file://$REPO" ../shallow && cd ../shallow
    assert_planned merge-prose --first-parent
}

@test "paths start from a project in a monorepo's subfolder" {
    mkdir 'app [1]' && cd 'app [1]'
    watch '[src, ../lib]'
    commit_file ../src/a 1 outside
    commit_file src/a 1 inside
    commit_file ../lib/a 1 library
    assert_planned 'inside library' --every 1
    watch '["!src"]'
    assert_planned outside --every 1
}

@test "the hook skips, and status, log, check and bisect bridge the gap" {
    write_config <<<'jobs: {a: {paths: src, collectors: {size: {files: [src/data]}}}}'
    perf init >/dev/null
    commit_file src/data small
    commit_file README 1
    commit_file src/data "$(seq 100)"
    commit_file README 2
    run_ok perf status --wait --json
    assert_json .unprofiled '[]'
    run_ok perf log --json
    assert_json '[.commits[].results != []]' '[false,true,false,true]'
    run_ok perf check --stored
    run_status 1 perf check --stored HEAD~2 HEAD
    run_ok perf bisect HEAD~3 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~1)"
    assert_stderr '(stored)'
    run_ok perf collect --json
    assert_json '[.measured, .untouched]' '[0,1]'
}
