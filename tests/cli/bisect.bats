load helpers

# The job reports the seconds in the file `delay`, so no clock has a say. Each build is noted in
# .git/builds, and that of a commit in .git/hold hangs.
setup() {
    common_setup
    write_script make <<'END'
git rev-parse HEAD >>"$1/builds"
if git rev-parse HEAD | grep -qsf "$1/hold"; then touch "$1/held" && exec sleep 60; fi
test ! -e broken && cp delay built
END
    write_config <<'END'
build: ./make $root/.git
jobs:
  nap:
    command: cat built
    collectors: {regex: {pattern: '(.+)', unit: s, runs: 3, warmup: 0}}
    check: {budget: 60s}
END
    commit_file delay 0.005 Start
    git tag good
}

harmless() {
    commit_file "note-$1" text "Harmless $1"
}

slow_down() {
    commit_file delay 0.15 "Slow down"
    CULPRIT=$(git rev-parse HEAD)
}

break_build() {
    commit_file broken yes Break
}

mend_build() {
    git rm -q broken && commit Mend
}

@test "bisect finds a commit inside a merged branch, and leaves git's own bisect alone" {
    git checkout -q -b topic
    harmless 1
    slow_down
    harmless 2
    git checkout -q main
    harmless 3
    git merge -q --no-edit topic
    harmless 4
    bad=$(git rev-parse HEAD)
    git bisect start HEAD HEAD~2 >/dev/null
    before=$(git bisect log && git rev-parse HEAD && git status --short)
    run_ok perf bisect good "$bad" --json
    assert_json .commit "$CULPRIT"
    assert_json .skipped '[]'
    assert_equal "$(git bisect log && git rev-parse HEAD && git status --short)" "$before"
}

@test "bisect skips commits that do not build" {
    harmless 1
    break_build
    harmless 2
    mend_build
    slow_down
    harmless 3
    run_ok perf bisect good HEAD --json
    assert_json .commit "$CULPRIT"
    assert_json '.skipped | length > 0'
}

@test "bisect lists the candidates when broken commits hide the answer" {
    break_build
    slow_down
    mend_build
    run_status 3 perf bisect good HEAD --json
    assert_json .commit null
    assert_json '.candidates | sort | join(" ")' "$(git rev-list good..HEAD | sort | xargs)"
    assert_json '.skipped | length' 2
}

@test "bisect finds nothing where nothing got worse, and wants the ends in order" {
    harmless 1
    run_status 3 perf bisect good HEAD
    assert_output "No commit found"
    run_status 2 perf bisect HEAD good
    assert_stderr "good commit first"
}

@test "a timeout is a regression for bisect" {
    sed -i 's/command: .*/command: test ! -e hang || sleep 60; cat built\n    timeout: 2s/' .perf/config.yml
    harmless 1
    commit_file hang yes Hang
    harmless 2
    run_ok perf bisect good HEAD --json
    assert_json .commit "$(git rev-parse HEAD~1)"
}

@test "with stored profiles, bisect builds only the culprit and its parent" {
    harmless 1
    harmless 2
    slow_down
    harmless 3
    perf collect good >/dev/null
    perf collect good..HEAD >/dev/null
    rm .git/builds
    run_ok perf bisect good HEAD --json
    assert_json .commit "$CULPRIT"
    assert_stderr '(stored)'
    refute_contains "$(cat .git/builds)" "$(git rev-parse HEAD)"
}

@test "bisect tries stored commits first, however far from the middle they are" {
    for i in 1 2 3 4 5 6 7 8 9; do harmless $i; done
    perf collect good >/dev/null
    perf collect >/dev/null
    slow_down
    perf collect >/dev/null
    rm .git/builds
    run_ok perf bisect good HEAD --json
    assert_json .commit "$CULPRIT"
    assert_equal "$(sort -u .git/builds)" "$(git rev-parse HEAD~ HEAD | sort)"
}

@test "bisect does not build the ends where stored counts already differ" {
    sed -i 's/unit: s, runs: 3/unit: count, runs: 2/' .perf/config.yml
    commit_file delay 100 Count
    harmless 1
    commit_file delay 110 "A little more"
    harmless 2
    perf collect HEAD~4..HEAD >/dev/null
    rm .git/builds
    run_ok perf bisect HEAD~3 HEAD
    assert_matches "$output" '\+10% +exact +regression.*A little more'
    assert_equal "$(sort -u .git/builds)" "$(git rev-parse HEAD~2 HEAD~ | sort)"
}

@test "an interrupted bisect resumes" {
    for i in 1 2 3; do harmless "$i"; done
    slow_down
    for i in 4 5 6; do harmless "$i"; done
    git rev-parse "$CULPRIT~" >.git/hold
    perf bisect good HEAD &>/dev/null 3>&- &
    wait_until test -e .git/held
    kill -TERM $!
    wait $! || true
    rm .git/builds .git/hold
    run_ok perf bisect good HEAD --json
    assert_stderr resuming
    assert_json .commit "$CULPRIT"
    # BAD is built for the last step, but the two ends are not compared again.
    refute_contains "$(sed -n 1,2p .git/builds)" "$(git rev-parse HEAD)"
}

@test "bisect follows a count rather than a timing that grew a little more" {
    write_script work <<'END'
read -r calls time <cost
for _ in $(seq "$calls"); do
    printf 'f -- time : 0.000000s\nEND -- time : 0.000000s\n'
done >profile.log
printf 'g -- time : 0.000000s\nEND -- time : 0.%s00000s\n' "$time" >>profile.log
END
    write_config <<<'jobs: {work: {command: ./work, collectors: macro-log, check: {budget: 60s}}}'
    echo 1 1 >cost
    commit Before
    commit_file cost "4 5" After
    run_ok perf collect HEAD~2..HEAD
    run_ok perf bisect HEAD~1 HEAD
    assert_stderr "following calls of f"

    # A timing from another moment must have grown further still.
    sed -i 's/check:/pairs: false, &/' .perf/config.yml
    commit_file cost "3 1" Mended
    commit_file cost "8 9" Again
    run_ok perf collect HEAD~2..HEAD
    run_ok perf bisect HEAD~1 HEAD
    assert_stderr "following calls of f"
}

@test "bisect --better finds the commit that made it better" {
    slow_down
    harmless 1
    commit_file delay 0.005 "Speed up"
    mended=$(git rev-parse HEAD)
    harmless 2
    run_ok perf bisect --better "$CULPRIT" HEAD
    assert_output "made it better: $mended"
    run_status 3 perf bisect --better good "$CULPRIT"
    assert_output "no better"
}

@test "bisect passes over a regression that was mended" {
    local delay
    for delay in 0.15 0.6; do
        git reset -q --hard good
        commit_file delay $delay "Slow down for a while"
        for i in 1 2 3 4 5 6; do harmless $i; done
        commit_file delay 0.005 Mend
        harmless 7
        slow_down
        harmless 8
        run_ok perf bisect good HEAD --json
        assert_json '[.commit, [.steps[].commit]]' "[\"$CULPRIT\",[\"$CULPRIT\"]]"
    done
}

@test "bisect names each of several steps with its share" {
    harmless 1
    commit_file delay 0.03 "First step"
    first=$(git rev-parse HEAD)
    harmless 2
    commit_file delay 0.105 "Second step"
    second=$(git rev-parse HEAD)
    harmless 3
    run_ok perf bisect good HEAD --json
    assert_json '[.commit, (.steps[] | .commit, (.share * 100 | round))]' "[\"$second\",\"$first\",25,\"$second\",75]"
    run_ok perf bisect good HEAD
    assert_output " 25%  $first First step" " 75%  $second Second step"
}

@test "a timeout at the bad end is found with a collector that has no time of its own" {
    write_config <<<'jobs: {j: {command: sh bench.sh, timeout: 1s, collectors: import}}'
    commit_file bench.sh 'printf "name,time_ms\nload,5\n"' Begin
    git tag -f good
    harmless 1
    harmless 2
    commit_file bench.sh 'sleep 60' Hang
    culprit=$(git rev-parse HEAD)
    harmless 3
    run_ok perf bisect good HEAD --json
    assert_json '[.commit, .skipped]' "[\"$culprit\",[]]"
}

@test "bisect finds a commit that changed only the config's build" {
    harmless 1
    sed -i 's|^build: .*|& \&\& echo 0.15 >built|' .perf/config.yml
    commit "Build otherwise"
    harmless 2
    run_ok perf bisect good HEAD --json
    assert_json .commit "$(git rev-parse HEAD~)"
}
