#!/usr/bin/env bats
# Nothing that perf does changes the user's files, index, HEAD, refs or stash.

load helpers

# Reads files directly, since git status would itself refresh the index.
fingerprint() {
    find . -path ./.git -prune -o -path ./.perf -prune -o -type f -printf '%p %m %T@ ' \
        -exec cksum {} \; | sort
    find .git/{index,HEAD,config,refs,logs,objects} -type f -exec cksum {} + | sort
}

@test "files, index, HEAD, refs and stash stay byte for byte the same" {
    for version in 1 2 3; do commit_file tracked $version; done
    echo stashed >tracked
    git stash -q
    git tag release
    echo staged | tee tracked >added
    git add tracked added
    echo unstaged >tracked
    echo untracked >untracked
    write_script bench/run <<<'echo spoilt | tee tracked added untracked >litter; git add -A'
    before=$(fingerprint)

    run_ok perf init --build 'touch built' -- bench/run
    write_config <<'END'
build: touch built
overlay: [bench/]
jobs: {a: {command: bench/run, collectors: {time: {runs: 1, warmup: 0}}}}
END
    .git/hooks/post-commit 3>&- 4>&-
    run_ok perf status --wait
    run_ok perf collect HEAD~2..HEAD --json
    assert_json '[.measured, .skipped]' '[1,1]'
    run_ok perf collect WORK
    run_ok perf log
    run_ok perf show
    run_ok perf status
    assert_equal "$(fingerprint)" "$before"
}
