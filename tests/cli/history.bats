# The history view, sparklines and --open. The job writes a call log, so nothing is timed.
# shellcheck disable=SC2016 # the variables are the scripts'
load helpers

setup() {
    common_setup
    write_script work <<'EOF'
read -r cost <cost
[ "$cost" = fail ] && exit 3
printf 'main -- time : 1.000000s\nEND -- time : 1.%s000s\n' "$cost" >profile.log
EOF
    configure ./work
    commit start
}

configure() {
    write_config <<<"jobs: {work: {command: $1, collectors: {macro-log: {runs: 1}}}}"
}

# measure COST...: a commit for each.
measure() {
    local cost
    for cost; do commit_file cost "$cost" "costs $cost"; done
    perf collect "HEAD~$#..HEAD" &>/dev/null || true
}

@test "history: steps, failures, gaps, tags, acceptances, machines and changed jobs" {
    measure 100 100 fail 400
    git tag v1.0 HEAD~3
    perf accept -m simpler >/dev/null
    commit unmeasured
    configure "./work again"
    measure 400
    PERF_MACHINE=laptop perf collect &>/dev/null
    run_ok perf show history -o -
    assert_output "6 commits" "4 measured" ">looks worse somewhere in " ", 1 not measured<" "to tell more: perf bisect" ">v1.0<" ">accepted<" ">job changed<" \
        ">laptop<" ">failed<" ">not measured<" "accepted: simpler"
    assert_equal "$(perf show history -o -)" "$output"

    run_ok perf show history -n 2 -o -
    assert_output "2 commits"
    refute_output v1.0 ">failed<"
    run_ok perf show v1.0..HEAD~2 history --title Mine --width 400 --height 300 -o -
    assert_output "3 commits" ">Mine<" 'width="400" height="300"'
    run_ok perf show history --json
    assert_json .path "perf-$(git rev-parse --short=7 HEAD)-history.svg"
}

@test "history: says why there is nothing to draw" {
    run_status 2 perf show history
    assert_stderr "no commit of HEAD has a profile"
    measure fail
    run_status 2 perf show history
    assert_stderr "every measurement in HEAD failed"
    measure 100
    run_status 2 perf show history --series other
    assert_stderr "no series matches"
    run_status 2 perf show history --job other
    assert_stderr "of a job 'other'"
}

@test "log: sparklines end at each commit, and can be left out" {
    measure 100 100 400
    LC_ALL=C.UTF-8 TERM=xterm run_ok perf log --oneline
    assert_matches "${lines[0]}" ' ▁▁█ \| try: perf check '
    assert_matches "${lines[1]}" ' ▁▁$'
    LC_ALL=C.UTF-8 TERM=xterm run_ok perf log --no-sparklines
    refute_output ▁
    LC_ALL=C TERM=xterm run_ok perf log
    refute_output ▁
    LC_ALL=C TERM=dumb run_ok perf log --sparklines
    assert_output ▁▁█
}

@test "--open passes the file as one argument, or says what is missing" {
    printf 'size,time\n1,1\n2,2\n' >a.csv
    write_script browser <<<'printf "%s|" "$@" >args; mv args opened'
    BROWSER="absent:$PWD/browser --new %s" run_ok perf show a.csv history --open -o 'a $(b).svg'
    wait_until test -e opened
    assert_equal "$(cat opened)" "--new|$(pwd -P)/a \$(b).svg|"
    rm opened
    BROWSER=$PWD/browser run_ok perf compare a.csv a.csv history --open -o b.svg
    wait_until test -e opened
    assert_equal "$(cat opened)" "$(pwd -P)/b.svg|"

    run_status 2 env BROWSER= PATH=/absent "$(command -v perf)" show ./a.csv history --open -o c.svg
    assert_stderr "wrote c.svg" "set BROWSER"
    run_status 2 perf show a.csv history --open -o -
    assert_stderr "--open needs a file"
    run_status 2 perf compare a.csv a.csv --open
    assert_stderr "--open needs a file"
}

@test "history: a function that falls out of the top does not make its commit unmeasured" {
    write_script work <<'EOF'
printf '%s -- time : 1.000000s\nEND -- time : 1.100000s\n' "f$(cat cost)" >profile.log
EOF
    commit rename
    measure 1 2 1
    run_ok perf show history -o -
    assert_output "measured, but without this series"
    refute_output ">not measured<"
}
