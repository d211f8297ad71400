load helpers

setup() {
    common_setup
    write_config <<<'jobs: {nothing: {command: "true", collectors: {time: {runs: 1, warmup: 0}}}}'
    commit First
    perf collect &>/dev/null
    commit_file file text Second
}

@test "log takes ranges and counts, with options on either side" {
    run_ok perf log --json
    assert_json '[.commits[] | [.subject, .results != []]]' '[["Second",false],["First",true]]'
    run_ok perf log --json HEAD~1..HEAD
    assert_json '[.commits[].subject]' '["Second"]'
    run_ok perf log HEAD~1 -n 1 --json
    assert_json '[.commits[].subject]' '["First"]'
    run_ok perf log --oneline
    assert_equal "${#lines[@]}" 2
}

@test "log tells of commits what git does, whatever git's settings" {
    for ((number = 0; number < 300; number++)); do
        printf 'commit refs/heads/long\ncommitter A <a@example.invalid> %d %s\n' \
            $((1000000000 + number * 1234567)) "$( ((number % 2)) && echo -0930 || echo +1300)"
        printf 'data <<END\ncommit %d (of many)\nEND\n' "$number"
    done | git fast-import --quiet
    git tag 'v(1)' long~200
    git notes add -m 'Perf-Accept: nothing' long
    expected=$(git log --decorate --no-notes long)
    printf '[%s]\n%s\n' log $'abbrevCommit\ndate=iso\ndecorate=full' format pretty=oneline \
        color ui=always i18n logOutputEncoding=UTF-16 >>.git/config
    run_ok perf log long --color never
    assert_equal "$output" "$expected"
}

@test "log reads old encodings, empty messages and indented trailers" {
    git -c i18n.commitEncoding=ISO-8859-1 commit -q --allow-empty -m $'Caf\xe9' 2>/dev/null
    git commit -q --allow-empty --allow-empty-message -m ''
    commit $'Two\nlines\n\n    Perf-Accept: quoted\n\nPerf-Accept: nothing -- a long\n  reason'
    run_ok perf log --json -n 3
    assert_json '[.commits[] | [.subject, .accepted[].reason]]' \
        '[["Two lines","a long reason"],[""],["Café"]]'
}

@test "log prints escapes only for its own colours" {
    commit $'Red \e[31m text'
    run_ok perf log
    refute_output $'\e'
    run_ok perf log --color always
    assert_output $'\e['
    refute_output $'\e[31m text'
}

@test "--color takes its value in every form" {
    for words in "log --color HEAD" "log --color=always" "--color always log" "--color -C . log"; do
        # shellcheck disable=SC2086 # several words
        run_ok perf $words
        assert_output $'\e['
    done
    run_ok perf log --color never
    refute_output $'\e'
}

@test "log gives the same with a damaged cache" {
    run_ok perf log --json
    before=$output
    caches=(.git/perf/cache/*)
    [[ -f ${caches[0]} ]]
    for cache in "${caches[@]}"; do echo junk >"$cache"; done
    run_ok perf log --json
    assert_equal "$output" "$before"
}

@test "log forgets a cached profile once the store has lost it" {
    for job in kept lost; do
        before=$(git -C .perf/store rev-parse refs/perf/store)
        perf import - --job "$job" <<<$'time_ms\n1\n2' &>/dev/null
    done
    run_ok perf log --json -n 1
    assert_json '[.commits[].results[].job]' '["kept","lost"]'
    git -C .perf/store update-ref refs/perf/store "$before"
    run_ok perf log --json -n 1
    assert_json '[.commits[].results[].job]' '["kept"]'
    git -C .perf/store update-ref refs/perf/store "$before~1"
    run_ok perf log --json -n 1
    assert_json '[.commits[].results[].job]' '[]'
}

@test "on a terminal, log uses git's pager and honours NO_COLOR" {
    export TERM=xterm GIT_PAGER='sed s/^/paged:/'
    run_ok script -qec "perf log" /dev/null </dev/null
    assert_output paged: $'\e['
    NO_COLOR=1 run_ok script -qec "perf log --no-pager" /dev/null </dev/null
    assert_output First
    refute_output paged: $'\e['
}

@test "one line tells of the costliest function, not of the first by name" {
    write_script work <<'EOF'
printf '%s -- time : 1.%s00000s\n' main 0 aside 0 END 1 END 5 >profile.log
EOF
    write_config <<<'jobs: {work: {command: ./work, collectors: macro-log}}'
    commit Third
    run_ok perf collect
    run_ok perf log --oneline -n 1
    assert_output "macro-log main 500 ms"
}

@test "a log without profiles points to measuring and to pulling" {
    run_ok perf log -n 1
    assert_stderr "perf collect RANGE" "perf pull"
}
