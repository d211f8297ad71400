# Marks in the log, and notices. The job writes a call log with chosen times, so nothing is timed.
# shellcheck disable=SC2016 # the variables are the job's and jq's
load helpers

setup() {
    common_setup
    write_script work <<'EOF'
read -r cost power <cost
[ "$cost" = hang ] && exec sleep 60
awk -v n="$1" -v cost="$cost" -v power="$power" 'BEGIN {
    printf "main -- time : 1.000000s\nEND -- time : %.6fs\n", 1 + cost * n ^ power / 1000
}' >profile.log
EOF
    configure 1
}

# configure SIZES [TIMEOUT]
configure() {
    write_config <<<"jobs: {work: {command: ./work \$size, matrix: {size: [$1]}, timeout: ${2-60s},
        collectors: {macro-log: {runs: 1}}}}"
}

# costs "COST [POWER]"...: a commit for each, with that as its subject.
costs() {
    local cost
    for cost; do commit_file cost "$cost" "$cost"; done
}

collect_all() {
    perf collect "$(git rev-list --max-parents=0 HEAD)" &>/dev/null
    perf collect "$(git rev-list --max-parents=0 HEAD)..HEAD" &>/dev/null
}

# Newest first, so that no commit has a measured ancestor to be paired with.
collect_unpaired() {
    local id
    for id in $(git rev-list HEAD); do perf collect "$id" &>/dev/null || true; done
}

# assert_marked MARK SUBJECTS [ARGUMENT...]
assert_marked() {
    run_ok perf log --json "${@:3}"
    assert_json "[.commits[] | select(any(.results[]; .$1)) | .subject] | join(\",\")" "$2"
}

@test "log marks a step and a drift but no spike, whatever the range" {
    costs 100 100 100 300 100 100 100 130 130 130 130 132.6 135.3 138 140.7 143.5 146.4 149.3 \
        152.3 155.4 158.5 158.5 158.5
    collect_unpaired
    assert_marked step 130
    assert_marked drift 158.5
    assert_marked drift 158.5 -n 3
    assert_marked step 130 HEAD~16..HEAD
    run_ok perf log
    assert_output step "drift looks worse over 10 commits" "to tell more: perf check"
    run_ok perf log --oneline
    assert_output "130 ms looks worse step" "drift looks worse over 10 commits" "300 ms not known"
    refute_output %
}

@test "marks survive the seams between windows" {
    for level in 100 120 101 121 102 122 103; do
        for _ in {1..15}; do costs $level; done
    done
    collect_unpaired
    assert_marked step 103,122,102,121,101,120
}

@test "a change of sizes is no step, and a large change at the newest commit is one" {
    configure 1,2
    costs "100 1" "101 1"
    collect_all
    configure 1,2,16
    costs "102 1" "400 1"
    perf collect HEAD~2..HEAD &>/dev/null
    assert_marked step "400 1"
}

@test "a class is marked when it lasts, and not when it flickers" {
    configure 1,2,4,8,16,32,64
    costs "10 1" "11 1" "10 2" "12 1" "13 1" "11 2" "12 2"
    collect_all
    assert_marked class_change "11 2"
    assert_json '[.commits[].results[].class_change // empty]' '[{"from":"linear","to":"quadratic"}]'
}

@test "log shows acceptances" {
    costs 100
    commit $'Slower\n\nPerf-Accept: work -- safer'
    perf accept HEAD~1 --reason "on purpose"
    run_ok perf log
    assert_output "accepted: safer (work)" "accepted: on purpose"
    run_ok perf log --oneline --job other
    assert_output "accepted: on purpose"
    refute_output safer
    run_ok perf log --json
    assert_json '.commits[0].accepted' '[{"job":"work","reason":"safer"}]'
}

@test "status and the next commit each tell once of a commit that looks worse" {
    sed -i 's/timeout:/pairs: false, &/' .perf/config.yml
    perf init >/dev/null
    costs 100 130
    run_ok perf status --wait
    refute_output worse
    costs 390
    worse=$(git rev-parse --short=7 HEAD)
    run_ok perf status --wait
    assert_output "$worse looks worse: work" "130 ms -> 390 ms" "perf check $(git rev-parse --short=7 HEAD~) $worse"
    run_ok commit
    assert_stderr "$worse looks worse"
    run_ok perf status --wait
    refute_output worse
    run_ok commit
    assert_equal "${stderr-}" ""
}

@test "an accepted change and an improvement bring no notice, and a timeout brings one" {
    configure 1 1s
    perf init >/dev/null
    costs 100
    commit_file cost 400 $'Slower\n\nPerf-Accept: work'
    costs 50 hang hang
    run_ok perf status --wait --json
    assert_json '.notices | length' 1
    assert_output "$(git rev-parse --short=7 HEAD~) looks worse"
}

@test "a function's time is marked only where it matters to the run" {
    write_script work <<'END'
read -r cost <cost
printf '%s -- time : %ss\n' main 1.000000 tiny 1.000000 END "1.$cost" END 2.000000 >profile.log
END
    costs 000001 000001 000001 000005 000005 000005
    collect_all
    assert_marked step ''
    run_ok perf show history -o -
    refute_output 'likely step'
    run_ok perf site -o "$TMPDIR/site"
    assert_contains "$(<"$TMPDIR/site/index.html")" 'No regression'
    costs 500000
    run_ok perf collect
    assert_marked step 500000
    run_ok perf site -o "$TMPDIR/site"
    assert_contains "$(<"$TMPDIR/site/index.html")" 'looks worse'
}

@test "a notice after unmeasured commits names the gap" {
    perf init >/dev/null
    costs 100
    run_ok perf status --wait
    old=$(git rev-parse --short=7 HEAD)
    PERF_HOOK=0 costs 400 401
    costs 402
    new=$(git rev-parse --short=7 HEAD)
    run_ok perf status --wait
    assert_output "somewhere in $old..$new, 2 not measured" "perf bisect $old $new"
}
