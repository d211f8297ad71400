load helpers

setup() {
    common_setup
    commit
    printf '%s -- time : 5.%06ds\n' main 0 parse 10 END 30 parse 35 lex 40 END 41 END 50 END 90 >calls.log
    awk 'BEGIN { print "size,time_ns"; for (n = 10; n < 9000; n *= 2) print n "," n * 3.5 }' >sort.csv
}

validate() {
    jsonschema -i "$1" "$PROJECT_ROOT/docs/profiles.schema.json"
}

@test "JSON follows its schema, which names every field" {
    perf import sort.csv calls.log
    perf postprocess regression --job sort --predict 100000
    run_ok perf export -o all.json
    assert_output all.json
    validate all.json
    run_ok jq -c --slurpfile schema "$PROJECT_ROOT/docs/profiles.schema.json" \
        '[paths | last | strings] - [$schema[0] | .. | .properties? // {} | keys[]]' all.json
    assert_equal "$output" '[]'
    jq '.profiles[1].series[0].values[0] = "1"' all.json >bad.json
    run_status 1 validate bad.json
}

@test "JSON passes through another store without loss" {
    perf import sort.csv calls.log
    perf export >first.json
    run_ok perf import first.json --json
    assert_json '[.stored, .known]' '[0,2]'
    export PERF_STORE=$TMPDIR/store
    perf import first.json
    local fields='del(.profiles[] | .id, .parent)'
    assert_equal "$(perf export | jq "$fields")" "$(jq "$fields" first.json)"
    run_ok perf export --raw --job sort sort.csv
    assert_json '.profiles[0].series[0] | [.class, .values[0]]' '[null,35]'
}

@test "CSV guards formulas, and reads back as a spreadsheet saves it" {
    printf 'name,time_ns\n=1+1,-1.5\n@SUM(A1),2\n' >names.csv
    perf export names.csv -o out.csv
    assert_contains "$(cat out.csv)" "\"'=1+1\",wall,ns,,,-1.5" "\"'@SUM(A1)\""
    sed 's/,/;/g; s/\./,/; s/$/\r/' out.csv >saved.csv
    run_ok perf show saved.csv --json
    assert_json '[.profiles[].series[] | [.name, .median]]' '[["=1+1",-1.5],["@SUM(A1)",2]]'
    run_ok perf export calls.log --format csv
    assert_output parse,total,ns,,,35000 parse,calls,count,,,2
}

@test "single calls become a profile.log and a trace" {
    perf import calls.log
    perf export -o back.log
    assert_equal "$(perf export back.log | jq '.profiles[0].call_tree')" \
        "$(perf export | jq '.profiles[0].call_tree')"
    local slices='[.traceEvents[] | select(.ph == "X") | [.name, .ts, .dur]]'
    perf export -o calls.trace.json
    assert_equal "$(jq -c "$slices" calls.trace.json)" \
        '[["main",0,90],["parse",10,20],["parse",35,15],["lex",40,1]]'
    perf export | jq 'del(.profiles[].call_tree.single_calls)' >summed.json
    run_ok perf export summed.json --format chrome
    assert_json "$slices" '[["main",0,90],["parse",0,35],["lex",0,1]]'
}

@test "what a format cannot hold is refused, and no file is written" {
    perf import sort.csv
    run_status 2 perf export -o out.log
    assert_stderr 'needs single calls'
    [[ ! -e out.log ]]
    run_status 2 perf export --format chrome
    assert_stderr 'needs a call tree'
    run_status 2 perf export --format hyperfine
    assert_stderr "writes no format 'hyperfine'"
    run_status 2 perf export HEAD..HEAD --format folded
    assert_stderr 'holds one commit'
    run_status 2 perf export --format csv --json
    assert_stderr 'both want stdout'
}

@test "JSON with another spelling of a unit gets a warning" {
    local unit
    for unit in NS ' ns ' ms ns; do
        jq -nc --arg unit "$unit" '{version: 1, profiles: [{job: "a", collector: "time", outcome: "ok",
            series: [{name: "a", metric: "wall", unit: $unit, values: [1]}]}]}' >unit.json
        run_ok perf show unit.json
        [[ $unit == ns ]] || assert_stderr "unit.json:1: the unit '$unit'" "with 'ns'"
    done
    assert_equal "$stderr" ''
}
