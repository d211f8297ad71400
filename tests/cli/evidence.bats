# Grades of evidence, gaps and merged branches. The profiles are written here, so nothing is timed.
# shellcheck disable=SC2016 # the variables are jq's
load helpers

setup() {
    common_setup
    commit start
}

# pairing BASE VERDICT RATIO [MEMBERS]: with an interval of 1% each way.
pairing() {
    jq -cn --arg base "$(git rev-parse "$1")" --arg verdict "$2" --argjson ratio "$3" \
        "{\$base, \$verdict, \$ratio, low: (\$ratio / 1.01), high: (\$ratio * 1.01), threshold: 0.03,
          old: 1e8, new: (1e8 * \$ratio), pairs: 12, ${4-}}"
}

# store MILLISECONDS [PAIRINGS]: gives HEAD a profile.
store() {
    perf import - >/dev/null <<END
{"version": 1, "profiles": [{"job": "work", "collector": "time", "machine": "${MACHINE-here}",
  "outcome": "ok", "series": [{"name": "work", "metric": "wall", "unit": "ns", "noise": "${NOISE-timing}",
  "values": [${1}e6], "pairings": [${2-}]}]}]}
END
}

# paired SUBJECT MILLISECONDS VERDICT RATIO: a commit that was measured against its parent.
paired() {
    commit "$1"
    store "$2" "$(pairing HEAD~ "$3" "$4")"
}

stored() {
    local value
    for value; do commit "gave $value" && store "$value"; done
}

short() {
    git rev-parse --short=7 "$1"
}

@test "where noise hid the elapsed time, the log and the site give the verdict on CPU time" {
    # timed SUBJECT WALL_RATIO CPU_VERDICT CPU_RATIO [WALL_VERDICT]
    timed() {
        commit "$1"
        jq -n --argjson wall "$(pairing HEAD~ "${5-unknown}" "$2" 'low: ($ratio / 1.1), high: ($ratio * 1.1)')" \
            --argjson cpu "$(pairing HEAD~ "$3" "$4")" '{version: 1, profiles: [{job: "work", collector: "time",
            outcome: "ok", series: [{$wall, $cpu} | to_entries[] |
            {name: "work", metric: .key, unit: "ns", detail: (.key == "cpu"), values: [1e8],
            pairings: [.value]}]}]}' | perf import - >/dev/null
    }
    timed first 1 unchanged 1
    timed noisy 1.05 unchanged 1
    timed faster 0.94 improvement 0.9 unchanged
    timed slower 1.04 regression 1.08
    timed waiting 1.2 unchanged 1
    run_ok perf log --oneline --no-sparklines
    assert_output "noisy | work 100 ms unchanged (cpu)" "slower | work 100 ms +8.0% (cpu)" "waiting | work 100 ms not known" \
        "faster | work 100 ms -10% (cpu)"
    assert_equal "$(grep -c try: <<<"$output")" 1
    run_ok perf site
    assert_matches "$(xmllint --xpath "normalize-space(//section[@id='worse'])" perf-site/index.html)" \
        'work cpu \+8\.0% .* slower worse, paired$'
    assert_contains "$(cat perf-site/series/*-history.svg)" "+8.0%"
}

@test "the picture's key calls no step likely beside one that is certain" {
    stored 100 100 100 300 300 300
    paired faster 100 improvement 0.33
    run_ok perf show history -o -
    assert_output ">looks worse<" ">step down, better<"
}

@test "a busy afternoon is unchanged, and a small paired change is a number" {
    store 100
    paired calm 101 unchanged 1.004
    paired busy 190 unchanged 0.99
    paired busier 260 unchanged 1.01
    run_ok perf check --stored --json
    assert_json '[.. | objects | select(has("ratio")) | .ratio]' '[1.01]'
    run_ok perf check --stored HEAD~3 HEAD
    paired slower 98 regression 1.05
    paired unclear 99 unknown 1.04
    run_ok perf log --oneline --no-sparklines
    assert_output "99.0 ms not known | try: perf check $(short HEAD~) $(short HEAD)" \
        "98.0 ms +5.0% step" "260 ms unchanged" "190 ms unchanged"
    run_ok perf log --json
    assert_json '[.commits[].results[].verdict]' '["unknown","regression","unchanged","unchanged","unchanged",null]'
    assert_json '.commits[1].results[0] | [.basis, .ratio, .unmeasured]' '["paired",1.05,0]'
    run_status 1 perf check --stored HEAD~2 HEAD~
    run_status 1 perf check --stored HEAD~5 HEAD~
    run_ok perf check --stored HEAD~2 HEAD~ --threshold 10%
    run_status 3 perf check --stored
    run_ok perf show history -o -
    assert_output ">+5.0%<" ">step up, worse<" ">median as measured<"
    refute_output likely
}

@test "a class that noise swapped is not shown, unless the pairs show a change" {
    # sized SUBJECT COST VERDICT RATIO
    sized() {
        commit "$1"
        jq -n --argjson pairing "$(pairing HEAD~ "$3" "$4")" '[range(4; 16) | exp2] as $sizes |
            {version: 1, profiles: [{job: "work", collector: "time", outcome: "ok", series: [{name: "work",
             metric: "wall", unit: "ns", $sizes, values: ($sizes | map(1e4 * '"$2"')), pairings: [$pairing]}]}]}' |
            perf import - >/dev/null
    }
    sized first . unchanged 1
    sized second . unchanged 1
    sized swapped '. * log2 / 15' unchanged 1
    sized slower '. * log2 / 10' regression 1.5
    run_ok perf log --oneline --no-sparklines
    assert_output "swapped | work 328 ms unchanged linear"$'\n' "slower | work 492 ms +50% linearithmic step"
    run_ok perf log --json
    assert_json '.commits[1].results[0].class' linearithmic
}

@test "a paired regression stays open on the site until pairs show it mended" {
    store 100
    paired slower 114 regression 1.14
    paired partly 109 improvement 0.96
    run_ok perf site
    assert_contains "$(xmllint --xpath "string(//section[@id='worse'])" perf-site/index.html)" +9.4%
    paired wholly 101 improvement 0.92
    run_ok perf site
    assert_contains "$(xmllint --xpath "string(//section[@id='mended'])" perf-site/index.html)" slower
}

@test "the drift of a count is its true change, also when a revert follows" {
    NOISE=none stored 100 100.8 101.6 102.4 103.2 104 104.8 100
    run_ok perf log --oneline
    assert_output "drift +4.8% over 6 commits"
}

@test "a tie shows ten small changes as drift, and ten of none as none" {
    store 100
    for _ in {1..9}; do paired same 100 unchanged 1.01; done
    commit same
    store 100 "$(pairing HEAD~ unchanged 1.01), $(pairing HEAD~10 unchanged 1.01 'tie: true')"
    for _ in {1..9}; do paired creep 100 unchanged 1.01; done
    commit last
    store 100 "$(pairing HEAD~ unchanged 1.01), $(pairing HEAD~10 regression 1.1 'tie: true')"
    run_ok perf log --json
    assert_json '[.commits[] | select(.results[0] | .drift or .step) | .subject]' '["last"]'
    run_ok perf log --oneline -n 1
    assert_output "unchanged drift +10% over 10 commits"
    run_status 1 perf check --stored HEAD~15 HEAD
    run_ok perf check --stored HEAD~20 HEAD~10
}

@test "a gap is told everywhere, until the commits in it are measured" {
    store 100
    for number in {1..5}; do commit "skipped $number"; done
    commit typo
    store 400 "$(pairing HEAD~6 regression 4)"
    gap="somewhere in $(short HEAD~6)..$(short HEAD), 5 not measured"
    command="perf bisect $(short HEAD~6) $(short HEAD)"
    run_ok perf log
    assert_output 4.0x "$gap" "$command"
    run_ok perf log --oneline
    assert_output "4.0x step $gap" "$command"
    run_ok perf log --json
    assert_json '.commits[0].results[0].unmeasured' 5
    run_ok perf show history -o -
    assert_output ">4.0x $gap<" "$command"
    run_status 1 perf check --stored HEAD~6 HEAD
    assert_output "$gap" "$command"
    run_status 3 perf check --stored
    assert_output "$gap" "$command"

    git checkout -q main~3
    store 400 "$(pairing HEAD~3 regression 3.98)"
    git checkout -q main
    run_ok perf log --json --measured
    assert_json '[.commits[].results[] | [.verdict, .unmeasured]]' '[["unchanged",2],["regression",2],[null,0]]'
}

@test "a count is a number, and stored timings are none" {
    NOISE=none store 100
    commit more
    NOISE=none store 102
    MACHINE=other stored 100 300
    run_ok perf log --oneline --no-sparklines
    assert_output "102 ms +2.0% step" "300 ms looks worse step"
    run_ok perf log --json
    assert_json '[.commits[].results[] | select(.verdict) | .basis]' '["stored","exact"]'
}

@test "a lucky parent fails nothing, and a real change still does" {
    stored 500 515 495 505 510 498 502 508 240 503
    run_ok perf check --stored
    assert_output "usual level"
    stored 1500
    run_status 1 perf check --stored
    stored 1510
    run_ok perf check --stored
}

@test "stored timings are judged against their own noise" {
    stored 100 130 160 120 90 95 140 180 150 105 200
    run_ok perf check --stored
    run_ok perf log --json
    assert_json '[.commits[].results[].verdict | values] | unique' '["unchanged"]'
}

@test "log --measured and --machine thin the list, and -n counts what is shown" {
    MACHINE=laptop stored 1
    MACHINE=ci-1 stored 2
    commit unmeasured
    MACHINE=laptop stored 3
    commit unmeasured
    run_ok perf log --json --measured -n 2
    assert_json '[.commits[].subject]' '["gave 3","gave 2"]'
    run_ok perf log --json --measured --machine 'ci-*'
    assert_json '[.commits[].subject]' '["gave 2"]'
    run_ok perf log --json --machine laptop
    assert_json '[(.commits | length), [.commits[].results[].machine]]' '[6,["laptop","laptop"]]'
    run_ok perf log --measured --machine none
    assert_stderr "from a machine 'none'"
}

@test "a rarely measured machine is compared across many commits of another" {
    store 100
    for _ in {1..65}; do MACHINE=busy stored 5; done
    commit late
    store 100 "$(pairing HEAD~66 regression 1.2)"
    run_ok perf log --json -n 1
    assert_json '.commits[0].results[0] | [.verdict, .unmeasured]' '["regression",65]'
}

@test "the picture has the measured commits of merged branches" {
    store 100
    git checkout -q -b topic
    stored 110 220
    commit unmeasured
    git checkout -q main
    stored 101
    git merge -q --no-ff topic -m merge
    stored 221
    run_ok perf show history -o -
    assert_output "in a merged branch" "[2,\"merged: 220 ms at $(short topic~) gave 220" \
        "[2,\"merged: 110 ms at $(short topic~2) gave 110"
    run_ok perf show history -n 2 -o -
    assert_output "[0,\"merged: 220 ms"
    run_ok perf show history -n 1 -o -
    refute_output "merged:"
}
