load helpers

# job OPTIONS: a job that prints the file `said`.
job() {
    write_config <<<"jobs: {talk: {command: cat said, collectors: {regex: {runs: 3, $1}}}}"
}

series() {
    json '[.profiles[0].series[] | [.name, .metric, .unit, .median]] | sort'
}

@test "groups give names and sizes, and so growth classes" {
    for n in 100 200 400 800 1600 3200 6400; do
        printf 'scan n=%d: %d us\r\n\033[1mpairs\033[0m n=%d: %d ns\n' $n $((n * 3)) $n $((n * n))
    done >said
    job "pattern: '^(?<name>\w+) n=(?<size>\d+): (.+)$'"
    commit
    run_ok perf collect
    run_ok perf log --json
    assert_json '[.commits[0].results[] | [.name, .metric, .unit, .class]] | sort' \
        '[["pairs","wall","ns","quadratic"],["scan","wall","ns","linear"]]'
}

@test "numbers are read as programs print them" {
    printf '%s\n' 'a=1,234.5 ms' 'b=1m3.2s' 'c=2 KiB' 'd=2.5k ops/s' 'e=3 MB/ms' 'f=40 ns/op' \
        'g=97%' 'h=-1e3' 'i=7 µs.' >said
    job "pattern: '(?<name>\w)=(.+)'"
    commit
    run_ok perf collect
    run_ok perf show --json
    assert_json '[.profiles[0].series | sort_by(.name)[] | "\(.median) \(.unit)"] | join(",")' \
        '1234500000 ns,63200000000 ns,2048 B,2500 ops/s,3000000000 B/s,40 ns,97 %,-1000 ,7000 ns'
}

@test "each pattern has its own name and unit, and stderr is read too" {
    commit
    run_ok perf collect regex --runs 1 --pattern 'took (\S+)' --name load --unit ms \
        --pattern 'rows (\S+)' --name rows --unit count -- sh -c 'echo took 2; echo rows 5 >&2'
    run_ok perf show --json
    assert_equal "$(series)" '[["load","wall","ns",2000000],["rows","value","count",5]]'
}

@test "a number without a size takes the job's" {
    commit
    # shellcheck disable=SC2016 # perf puts in the size
    run_ok perf collect regex --runs 1 --pattern '\d+' --size 10,20,40,80,160,320 -- echo '$size'
    run_ok perf show --json
    assert_json '.profiles[0].series[0].class' linear
}

@test "where higher is better, a fall is the regression everywhere" {
    job "pattern: 'score (\d+)', higher-is-better: true"
    commit_file said "score 100"
    commit_file said "score 400" Rise
    commit_file said "score 100" Fall
    commit Later
    run_ok perf collect HEAD~3
    run_ok perf collect HEAD~3..HEAD
    run_ok perf check HEAD~3 HEAD~2 --json
    assert_json .verdict improvement
    run_status 1 perf check HEAD~2 HEAD~1 --json
    assert_json '.changes[0].ratio' 0.25
    run_ok perf compare HEAD~2 HEAD~1 --json
    assert_json .verdict regression
    run_ok perf bisect HEAD~2 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~1)"
}

@test "the log and the history picture mark a lasting fall of a rate" {
    job "pattern: '.+', warmup: 0"
    for rate in 400 400 400 400 100 100 100; do
        commit_file said "$rate MB/s"
    done
    run_ok perf collect HEAD~6..HEAD
    run_ok perf log
    assert_matches "$output" '100 MB/s +-75%.*step'
    run_ok perf show history -o -
    assert_output "higher is better" "step down, worse"
}

@test "a rate is better when higher, unless the job says otherwise" {
    commit_file said "100 ops/s"
    commit_file said "400 ops/s"
    job "pattern: '.+'"
    run_ok perf check
    job "pattern: '.+', better: lower"
    run_status 1 perf check
}

@test "negative numbers are judged like others" {
    job "pattern: '.+'"
    commit_file said -1001
    commit_file said -1000
    run_ok perf check --json
    assert_json .verdict unchanged
    commit_file said -4000
    run_ok perf check --json
    assert_json .verdict improvement
    run_ok perf collect HEAD~2..HEAD
    run_ok perf compare HEAD~1 HEAD --json
    assert_json .verdict improvement
}

@test "a pattern that matches nothing, or no number, fails the run" {
    commit_file said "took 0x1F"
    job "pattern: 'needed (\d+)'"
    run_status 2 perf collect
    assert_contains "$output$stderr" config.yml:1 "matches nothing" "took 0x1F"
    job "pattern: 'took (\S+)'"
    run_status 2 perf collect
    assert_contains "$output$stderr" "'0x1F' is not a number"
    job "pattern: ['needed (\d+)', 'x(\d)'], optional: true"
    run_ok perf collect
}

@test "bad options are refused with their line" {
    commit
    job "pattern: '(\d+'"
    run_status 2 perf collect
    assert_stderr config.yml:1 "missing closing parenthesis"
    job "pattern: '(?<nme>\w+) (\d+)'"
    run_status 2 perf collect
    assert_stderr "did you mean 'name'"
    job "pattern: '\d', name: [a, b]"
    run_status 2 perf collect
    assert_stderr "'name' has 2 values for 1 pattern"
    run_status 2 perf collect regex -- true
    assert_stderr "needs a 'pattern'"
}

@test "endless output is stopped" {
    commit
    run_status 2 perf collect regex --pattern '\d+' -- cat /dev/zero
    assert_contains "$output$stderr" "more than the limit of 64 MiB"
}

@test "a rate that falls with the size is not called constant" {
    for n in 100 200 400 800 1600 3200 6400; do
        echo "$n: $((640000 / n)) ops/s"
    done >said
    job "pattern: '(?<size>\d+): (?<value>\d+) (?<unit>.+)'"
    run_ok perf collect WORK
    run_ok perf show WORK
    assert_output "the rate falls as the size grows"
    refute_output "O(1)"
}

@test "what cannot become samples is named with its cure" {
    local once=(perf collect regex --runs 1 --warmup 0 --force)
    commit
    run_status 2 "${once[@]}" --pattern '(?<size>\d+)' -- echo 1
    assert_stderr "no group holds the number"
    run_status 2 "${once[@]}" --pattern '(?<size>\w+) (\d+)' -- echo big 1
    assert_contains "$output$stderr" "the size: 'big' is not a number"
    run_status 2 "${once[@]}" --pattern '(?:n=(?<size>\d+) )?t=(\d+)' -- echo n=1 t=2, t=3
    assert_contains "$output$stderr" "have a size; give the others another name"
    run_status 2 "${once[@]}" --pattern 't=(.+)' -- echo t=1e305 s
    assert_contains "$output$stderr" "is out of range"
    run_ok "${once[@]}" --pattern 't=(\d+)' -- echo t=2e3
    assert_output "takes only a part of a longer number"
}
