# The refusals of docs/limits.md, each under a cap on memory and time.

# shellcheck disable=SC2016 # the $ are for other programs
load helpers

# refuse MEGABYTES ARGUMENT...: perf must fail in good order, within that memory.
refuse() {
    run_status 2 run_capped "$1" perf "${@:2}"
    refute_contains "$stderr" "out of memory"
    output+=$stderr
}

# repeat COUNT TEXT
repeat() {
    perl -e 'print $ARGV[1] x $ARGV[0]' "$@"
}

# zeros COUNT: a JSON object with a list of them.
zeros() {
    echo '{"a": [' && repeat $(($1 - 1)) 0, && echo '0]}'
}

# refuse_config PART...: takes the config from stdin.
refuse_config() {
    write_config
    refuse 200 collect
    assert_output config.yml "$@"
}

# refuse_file FORMAT PART...: takes the file from stdin.
refuse_file() {
    cat >data
    refuse 200 show ./data --format "$1"
    assert_output data "${@:2}"
}

@test "limits: the cap stops a run that needs more" {
    zeros 6000000 >data
    local -x ASAN_OPTIONS=log_path=stderr
    run run_capped 150 perf show ./data --format json
    assert_matches "$output" 'out of memory|rss limit'
}

@test "limits: the config" {
    commit
    write_config </dev/null
    truncate -s 2G .perf/config.yml
    refuse 200 collect
    assert_output "config.yml is larger than the limit of 1 MiB; move long commands"
    refuse_config "at most 32 deep; look for" <<<"jobs: $(repeat 100000 '[')"
    refuse_config "more than 32 MiB; repeat less" < <(
        echo 'a0: &a0 [x, x]'
        for i in {1..60}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done
    )
    refuse_config "limit of 31 levels; move" <<<"jobs: {a: {command: 'x $(repeat 32 '$(')$(repeat 32 ')')'}}"
    local job='jobs: {a: {command: x, matrix:' range='{from: 1, to: 9999, step: 1}'
    refuse_config "more than 10000 values; take" <<<"$job {size: {from: 1, to: 1e15, step: 1}}}}"
    refuse_config "2^53" <<<"$job {size: [1e16]}}}"
    refuse_config "10000 combinations; take" <<<"$job {a: $range, b: $range, c: $range}}}"
}

@test "limits: options" {
    commit
    printf 'n,ms\n1,1\n' >data.csv
    refuse 200 collect time --size 1..1e15+1 -- true
    assert_output "more than 10000 values"
    refuse 200 collect --shard 1/1000001
    assert_output "at most 1000000 shards"
    refuse 200 postprocess data.csv smooth --window 10002
    assert_output 10001
    refuse 200 postprocess data.csv simulate --processors 65537
    assert_output "from 1 to 65536"
    refuse 200 collect parallel --threads 1025 -- true
    assert_output 1024
    { echo n,ms && seq -f %g,1 65; } >data.csv
    refuse 200 show data.csv bars --group size
    assert_output "bars take 64; choose some"
}

@test "limits: a line without an end" {
    for format in csv profile-log callgrind folded go-bench; do
        refuse 200 show - --format $format < <(tr '\0' x </dev/zero)
        assert_output ":1: a line may have at most 16 MiB; check"
    done
}

@test "limits: JSON" {
    { echo '{' && repeat 100000 ' '; } >data
    truncate -s 2G data
    for format in json perun google-benchmark hyperfine pytest-benchmark; do
        refuse 200 show ./data --format $format
        assert_output "at most 256 MiB; split it"
    done
    refuse_file json "limit of 64; leave out" < <(echo '{"a":' && repeat 100000 '[' && repeat 100000 ']' && echo '}')
    refuse_file json "limit of 10000000 values; split" < <(zeros 10000001)
    refuse_file perun "limit of 1024 units; keep" <<<"{\"header\": {\"units\": {$(seq -s, -f '"u%g":"s"' 1025)}}}"
}

@test "limits: tables, names and events" {
    refuse_file csv "at most 1024 columns; put" < <(seq -s, -f c%g 1025 && seq -s, 1025)
    refuse_file csv "at most 10000 series; if" < <(echo name,ms && seq -f s%g,1 10001)
    refuse_file csv "at most 4096 bytes; shorten" <<<"name,ms"$'\n'"$(repeat 4097 x),1"
    refuse 200 show - --format csv < <(printf 'name,ms\na,1\n"' && yes)
    assert_output ":3: a quote opens here" "limit of 1 MiB; close it"
    refuse_file go-bench "at most 16 KiB; give" <<<"Benchmark$(repeat 16384 A) 1 1 ns/op"
    refuse_file callgrind "1 to 64 events; record" <<<"events: $(seq -s ' ' -f e%g 65)"
}

@test "limits: single calls" {
    repeat 20001 '{"node":0,"start":0,"duration":0},' >calls
    refuse_file json "at most 20000 single calls; leave" <<END
{"version": 1, "profiles": [{"job": "a", "collector": "import", "outcome": "ok", "call_tree": {
  "metric": "wall", "unit": "ns", "functions": ["f"],
  "nodes": [{"parent": null, "function": 0, "calls": 1, "self": 1}], "single_calls": [$(<calls) {}]}}]}
END
}

@test "limits: call paths, read and written" {
    repeat 500001 'f;f;f;f;f;f;f;f;f;f;' >half
    { printf 'a;' && cat half && printf ' 1\nb;' && cat half && echo ' 1'; } >data
    refuse 1000 show ./data --format folded
    assert_output "data:2: more than the limit of 10000000 call paths; split"

    jq -n '{version: 1, profiles: [{job: "a", collector: "import", outcome: "ok", call_tree: {
        metric: "wall", unit: "ns", functions: ["f" * 1000], nodes: [range(2000) |
        {parent: (if . > 0 then . - 1 else null end), function: 0, calls: 1, self: 1}]}}]}' >deep.json
    refuse 200 export deep.json -o out.folded
    assert_output "limit of 1024 MiB; export them as json"
    refuse 800 export deep.json --format perun -o out.perf
    assert_output "limit of 256 MiB; export it as json"
    [[ ! -e out.folded && ! -e out.perf ]]
}

@test "limits: the marker" {
    truncate -s 2G huge.c
    refuse 200 mark huge.c --force
    assert_output "huge.c is larger than the limit of 256 MiB; leave it out"
}

@test "limits: captured output" {
    commit
    perf init --no-hook >/dev/null
    refuse 400 collect import -- yes
    assert_output "limit of 64 MiB; have it print less"
}

@test "limits: processes that allocate" {
    cc -I"$PROJECT_ROOT" "$PROJECT_ROOT/tests/programs/memory/crowd.c" -o crowd
    commit
    perf init --no-hook >/dev/null
    run_ok run_capped 600 perf collect memory --job at -- ./crowd 1
    refuse 600 collect memory --job past -- ./crowd 2
    assert_output "limit of 262,144 processes that allocate in one run; measure"
}

@test "limits: what a parallel program records" {
    clang -fopenmp "$PROJECT_ROOT/tests/programs/openmp/wide_teams.c" -o wide_teams
    commit
    perf init --no-hook >/dev/null
    # The room is mapped but never touched, and the second size shows that the cap is not what ends it.
    run_ok run_capped 4000 perf collect parallel --job within --runs 1 --warmup 0 -- ./wide_teams 1800
    refuse 4000 collect parallel --job past -- ./wide_teams 2400
    assert_output "limit of 2 GB to record; use a smaller input"
    # Under ASan the cap is on perf's own resident memory, so the program gets one of its own.
    refuse 4000 collect parallel --job capped -- sh -c 'ulimit -v 1000000 && exec ./wide_teams 1800'
    assert_output "no memory left to record the program's tasks"
    refuse 200 collect parallel --job file -- sh -c 'truncate -s 2G "$(printenv PERF_PARALLEL_EVENTS)/1"'
    assert_output "larger than the limit of 1"
}

@test "limits: a scheme for dot, and simulations" {
    {
        echo '#include <perf_parallel.h>'
        echo 'int main(int count, char **words) {'
        yes 'if (PChoice(count)) words++;' | head -n 1001
        echo '}'
    } >wide.c
    cc -I"$PROJECT_ROOT/include" wide.c -o wide
    commit
    perf init --no-hook >/dev/null
    run_ok perf collect parallel --runs 1 --warmup 0 -- ./wide
    refuse 200 export -o out.dot
    assert_output "are 1000 and 2000; 'perf show scheme'"
    refuse 200 postprocess simulate --processors "$(seq -s, 257)"
    assert_output "1 to 256 numbers"
}
