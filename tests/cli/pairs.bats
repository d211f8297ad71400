# Collecting runs each commit in turns with an earlier one.
# shellcheck disable=SC2016 # the scripts and configs expand their own variables
load helpers

# The job reports the number in `cost` as a time, so no verdict depends on the machine.
# configure [JOB KEYS [RUNS]]
configure() {
    write_config <<END
build: sh build.sh
jobs:
  work:
    command: ./program
    collectors: {regex: {pattern: 'took (?<value>\d+)', unit: ms, runs: ${2:-8}, warmup: 0}}
    ${1-}
END
}

setup() {
    common_setup
    export LOGS=$BATS_TEST_TMPDIR
    configure
    echo 'git log -1 --format=%s >>"$LOGS/builds"; cp source program' >build.sh
    write_script source <<<'echo run >>"$LOGS/runs"; read -r cost <cost; echo "took $cost"'
    echo 1000 >cost
    echo Read me >README
    commit first
}

# pairings [REV]: leaves those of its first series in $output.
pairings() {
    output=$(perf export "${1:-HEAD}" --format json | jq '.profiles[0].series[0].pairings // []')
}

collect_all() {
    run_ok perf collect --every 1
}

assert_pairs_ran() {
    collect_all
    pairings
    assert_json '.[0] | .pairs >= 3 and (.identical | not)'
}

@test "a commit is paired with its nearest measured ancestor" {
    perf collect
    commit_file README Skipped
    commit_file cost 1050
    run_ok perf collect
    assert_output "1.05 s  +5.0%"
    pairings
    assert_json '[.[] | .base, .verdict, (.ratio * 100 | round), .threshold]' \
        "[\"$(git rev-parse HEAD~2)\",\"regression\",105,0.03]"
    assert_json '.[0] | .low > 1.04 and .high < 1.06 and .pairs >= 3'
}

@test "a change that the job never opens costs no pairs" {
    commit_file README "Read me again"
    collect_all
    pairings
    assert_json '.[0] | [.verdict, .ratio, .pairs, .identical]' '["unchanged",1,0,true]'
    assert_equal "$(wc -l <"$LOGS/runs")" 16
}

@test "a changed program, data file, mode or list of files is never identical" {
    commit_file cost 1001
    assert_pairs_ran
    echo '# A comment' >>source && commit
    assert_pairs_ran
    chmod +x README && commit
    assert_pairs_ran
    commit_file flag ''
    assert_pairs_ran
}

@test "what the setup reads or measures, and what git says, is an input too" {
    for setup in 'cat READ*' 'test -s README' 'git log -1'; do
        configure "setup: $setup"
        commit
        perf collect
        commit_file README "$setup"
        perf collect
        pairings
        assert_json '.[0] | .pairs >= 3 and (.identical | not)'
    done
}

@test "a program that names its checkout is identical, and one with a changed library is not" {
    echo 'int cost(void) { return 1000; }' >cost.c
    write_file main.c <<<'int cost(void), printf(const char *, ...); int main(void) { printf("took %d\n", cost()); }'
    echo 'export CCACHE_DISABLE=1; cc -g -shared -fPIC cost.c -o libcost.so &&
        cc -g main.c -o program -L. -lcost -Wl,-rpath,"$PWD"' >build.sh
    commit
    perf collect
    commit_file README Again
    perf collect
    pairings
    assert_json '.[0].identical'
    commit_file cost.c 'int cost(void) { return 3000; }'
    perf collect
    pairings
    assert_json '.[0] | [.verdict, (.ratio | round)]' '["regression",3]'
}

@test "each commit is built once, over a range and from hook to hook" {
    commit_file cost 2000 second
    commit_file README Again third
    collect_all
    perf init >/dev/null
    for cost in 3000 4000; do
        commit_file cost "$cost" "$cost"
        perf status --wait >/dev/null
    done
    assert_equal "$(xargs <"$LOGS/builds")" 'first second third 3000 4000'
    pairings
    assert_json '.[0].verdict' regression
}

@test "what earlier runs left in a checkout does not reach the pairs" {
    configure 'setup: mkdir made'
    echo 'echo 1 >>tally' >>source
    echo 'echo "took $(wc -l <tally)"' >>source
    sed -i 's/; echo "took $cost"//' source
    touch tally
    commit
    perf collect
    commit_file cost 1001
    perf collect
    pairings
    assert_json '.[0] | [.verdict, .ratio]' '["unchanged",1]'
}

@test "a range costs at most 2.5 times its own runs, however noisy" {
    configure '' 6
    write_script source <<<'echo run >>"$LOGS/runs"; read -r cost <cost
        echo "took $(($(wc -l <"$LOGS/runs") * 7919 % 1000 + 1))"'
    commit
    for cost in 1 2 3 4 5 6; do commit_file cost "$cost"; done
    perf collect HEAD~7..
    runs=$(wc -l <"$LOGS/runs")
    ((runs > 7 * 6 && runs <= 7 * 15)) || fail "$runs runs"
}

@test "with few runs, a commit that looks changed still gets its verdict" {
    configure 'matrix: {size: [1, 2, 3, 4]}' 3
    sed -i 's|./program|& $size|' .perf/config.yml
    for step in 1000=null 1001=null 13000=regression; do
        commit_file cost "${step%=*}"
        perf collect
        pairings
        assert_json '.[0].verdict' "${step#*=}"
    done
    configure '' 1
    perf init >/dev/null
    for step in 1000=null 1001=null 13000=regression; do
        commit_file cost "${step%=*}"
        perf status --wait >/dev/null
        pairings
        assert_json '.[0].verdict' "${step#*=}"
    done
}

@test "a commit that used up the pairs leaves the next change its verdict" {
    configure 'matrix: {size: [1, 2, 3, 4]}' 4
    sed -i 's|./program|& $size|' .perf/config.yml
    write_script source <<<'echo run >>"$LOGS/runs"; read -r cost <cost; runs=$(wc -l <"$LOGS/runs")
        echo "took $((cost + runs * runs * 7919 % ${NOISE:-1}))"'
    commit
    perf collect
    commit_file cost 1001
    commit_file cost 900000
    NOISE=50021 perf collect HEAD~2..
    pairings
    assert_json '.[0].verdict' regression
}

@test "timings get pairs where the counts have moved, however few their runs" {
    write_config <<'END'
build: cc -O1 main.c -o program
jobs:
  work:
    command: ./program $size
    matrix: {size: [1, 2, 3, 4]}
    collectors: {instructions: {}, regex: {pattern: 'took (?<value>\d+)', unit: ms, runs: 3, warmup: 0}}
END
    commit_file main.c 'int puts(const char *);
        int main(void) { for (volatile int i = 0; i < 1000000; i++); puts("took 1000"); }'
    perf collect
    sed -i 's/1000000/1200000/; s/took 1000/took 1200/' main.c && commit
    run_ok perf collect
    assert_output "1.20 s  +20%"
}

@test "a base that no longer builds or runs costs only the pairing" {
    for file in build.sh source; do
        echo '! test -e "$LOGS/broken"' >>"$file"
        commit
        perf collect
        git checkout -q HEAD~1 -- "$file"
        commit
        touch "$LOGS/broken"
        rm -rf .git/perf/checkouts
        run_ok perf collect
        assert_stderr "could not be run in turns with $(git rev-parse --short=7 HEAD~1)"
        pairings
        assert_json length 0
        rm "$LOGS/broken"
    done
}

@test "both sides run under today's conditions" {
    echo 'echo "took $((cost * FACTOR))"' >>source
    sed -i 's/; echo "took $cost"//' source
    configure 'env: {FACTOR: $SLOWNESS}'
    commit
    SLOWNESS=1 perf collect
    commit_file cost 1001
    SLOWNESS=5 perf collect
    pairings
    assert_json '.[0] | [.verdict, .old]' '["unchanged",5000000000]'
}

@test "ties find a drift that no single commit shows" {
    for step in {1..10}; do commit_file cost $((1000 + step * 10)); done
    collect_all
    pairings HEAD~5
    assert_json '[.[] | .verdict, .tie, .base]' \
        "[\"unchanged\",null,\"$(git rev-parse HEAD~6)\",\"regression\",true,\"$(git rev-parse HEAD~10)\"]"
    pairings
    assert_json '.[1] | [.verdict, .base]' "[\"regression\",\"$(git rev-parse HEAD~5)\"]"
}

@test "ties keep their base while nothing changes, and build it once more" {
    for step in {1..10}; do commit_file cost $((1000 + step % 2)); done
    collect_all
    pairings
    assert_json '.[1] | [.verdict, .base]' "[\"unchanged\",\"$(git rev-parse HEAD~10)\"]"
    assert_equal "$(wc -l <"$LOGS/builds")" 12
}

@test "pairs: false measures each commit alone" {
    configure 'pairs: false'
    commit_file cost 2000
    collect_all
    pairings
    assert_json length 0
}

@test "counts go first, and need no run of the base" {
    write_config <<<'{build: cc -O1 main.c -o program, jobs: {work: {command: ./program,
        collectors: {time: {runs: 1}, instructions: {}}}}}'
    commit_file main.c 'int main(void) { for (volatile int i = 0; i < 1000000; i++); }'
    perf collect
    sed -i s/1000000/2000000/ main.c && commit
    run_ok perf collect --json
    assert_json '[.profiles[].collector]' '["instructions","time"]'
    assert_json '.profiles[0].series[0].pairings[0] | [.verdict, .pairs]' '["regression",0]'
}

@test "check takes a stored verdict, unless it asks for something else" {
    commit_file cost 1020
    commit_file cost 2040
    collect_all
    rm "$LOGS"/{runs,builds}
    run_status 1 perf check
    assert_stderr 'took the stored verdict of 1 job'
    assert_output 2.0x
    run_ok perf check HEAD~2 HEAD~1 --threshold 10%
    [[ ! -e $LOGS/runs && ! -e $LOGS/builds ]]

    assert_runs() {
        run_status "$@"
        rm "$LOGS/runs"
    }
    assert_runs 1 perf check HEAD~2 HEAD~1 --threshold 1%
    assert_runs 0 perf check --threshold 300%
    assert_runs 1 perf check HEAD~2
    assert_runs 1 perf check --force
    assert_runs 1 env CFLAGS=-O3 perf check
    configure 'timeout: 1m'
    assert_runs 1 perf check
}

@test "pairings survive our JSON, and wrong ones are refused" {
    commit_file cost 2000
    collect_all
    perf export --format json >"$LOGS/good.json"
    pairings
    before=$output
    rm -rf .git/.perf .perf/store
    perf import "$LOGS/good.json"
    pairings
    assert_equal "$output" "$before"
    for damage in '.base = "abc"' '.verdict = "fine"' '.low = 9' '.identical = true' '.pairs = -1'; do
        jq ".profiles[0].series[0].pairings[0] |= ($damage)" "$LOGS/good.json" >"$LOGS/bad.json"
        run_status 2 perf import "$LOGS/bad.json"
        assert_stderr bad.json 'pairing 1 of the series'
    done
}

@test "a timing that contradicts the counts must show twice" {
    [[ $(uname -m) == x86_64 ]] || skip "the counters need x86-64"
    write_config <<'END'
build: cc main.c -o program
jobs:
  work:
    command: sh run.sh
    collectors: {instructions: {}, regex: {pattern: 'took (\d+)', unit: ms, runs: 20, warmup: 0}}
END
    echo 'int main(void) { return 0; }' >main.c
    # It is slow for as many runs as the file says: its own 23, and then three in pairs.
    echo './program; read -r slow <slow; echo >>"$LOGS/$slow"
        echo "took $(($(wc -l <"$LOGS/$slow") <= slow ? 3000 : 1000))"' >run.sh
    local case
    for case in 0=null 26=unchanged 0=unchanged 999=regression; do
        commit_file slow "${case%=*}"
        run_ok perf collect --json
        assert_json '.profiles[1].series[0].pairings[0].verdict' "${case#*=}"
    done
}
