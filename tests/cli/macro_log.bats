#!/usr/bin/env bats
# The macro-log collector, and profile.log as a file.

load helpers

SAMPLES=$PROJECT_ROOT/../shared/data/formats/profile-log

setup() {
    common_setup
    commit_file README "A project"
    perf init --no-hook >/dev/null
}

write_fact() {
    write_file fact.c <<'EOF'
#include <macro_profiler.h>
#include <stdlib.h>
static long fact(int n) { PROFILE return n < 2 ? 1 : n * fact(n - 1); }
int main(int argc, char **argv) { PROFILE return argc < 2 || fact(atoi(argv[1])) < 1; }
EOF
}

# `./logger N` prints a run in which main calls work N times, for 1 ms each.
write_logger() {
    write_script logger <<'EOF'
awk -v n="$1" 'function line(name, t) { printf "%s -- time : %.6fs\n", name, 5 + t / 1000 }
    BEGIN { line("main", 0); for (; i < n; i++) { line("work", i); line("END", i + 1) }
            line("END", n + 1) }'
EOF
}

# assert_function NAME FIELD=VALUE...: in the first profile of $output.
assert_function() {
    local pair
    for pair in "${@:2}"; do
        assert_json ".profiles[0].functions[] | select(.name == \"$1\") | .${pair%=*}" "${pair#*=}"
    done
}

# assert_series NAME METRIC FILTER EXPECTED
assert_series() {
    assert_json ".profiles[0].series[] | select(.name == \"$1\" and .metric == \"$2\") | $3" "$4"
}

collect_and_show() {
    run_ok perf collect macro-log "$@"
    run_ok perf show --json
}

@test "a job with sizes stores one round's tree, and series against size" {
    write_fact
    write_config <<'EOF'
build: cc -o fact fact.c
jobs:
  fact: {command: ./fact $size, matrix: {size: [2, 4, 8, 12, 16]}, collectors: {macro-log: {runs: 3}}}
EOF
    commit
    collect_and_show
    assert_function main calls=5
    assert_function fact calls=42
    assert_series fact calls '[.count, .total, .class]' '[15,126,"linear"]'
    assert_series fact wall '[.count, .unit]' '[15,"ns"]'
    [[ ! -e profile.log ]]
}

@test "mark profiles sources that have no PROFILE, and leaves them alone" {
    write_fact
    sed -i 's/PROFILE //; /macro_profiler/d' fact.c
    write_config <<'EOF'
build: cc -o fact fact.c
jobs:
  fact: {command: ./fact 10, collectors: {macro-log: {mark: ["*.c"]}}}
EOF
    commit
    collect_and_show
    assert_function fact calls=10
    assert_equal "$(git status --porcelain)" ""
}

@test "threads and children go into one tree" {
    write_file many.c <<'EOF'
#include <macro_profiler.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static void *work(void *unused) { PROFILE return unused; }
int main(void)
{
    PROFILE
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    if (fork())
        wait(0);
    work(0);
}
EOF
    cc -I"$PROJECT_ROOT/include" -pthread -o many many.c
    collect_and_show -- ./many
    assert_function main calls=1
    assert_function work calls=3
    collect_and_show --force -- env -i ./many
    assert_function work calls=3
}

@test "another logger's runs are averaged, whether it appends or starts anew" {
    write_logger
    for command in './logger 3 >profile.log' './logger 3 >>profile.log'; do
        collect_and_show --runs 4 --warmup 1 -- sh -c "$command"
        assert_function work calls=3 total=3000000
        assert_function main calls=1 self=1000000
        assert_series work wall '[.count, .total]' '[4,12000000]'
    done
}

@test "what was in the log before is kept, and not counted" {
    write_logger
    ./logger 7 | tee before >profile.log
    collect_and_show --runs 2 -- sh -c './logger 2 >>profile.log'
    assert_function work calls=2
    cmp -n "$(wc -c <before)" before profile.log
}

@test "a stale log is neither taken nor touched" {
    write_logger
    ./logger 7 | tee before >profile.log
    run_status 2 perf collect macro-log -- true
    assert_contains "$output$stderr" "logged no call" "is older" "PROFILE"
    cmp before profile.log
}

@test "file names other logs, by a glob" {
    write_logger
    ./logger 9 >old.trace
    collect_and_show --file '*.trace' -- sh -c './logger 1 >a.trace; ./logger 2 >b.trace'
    assert_function work calls=3
    [[ -s old.trace ]]
}

@test "top and functions choose the series, and leave the tree whole" {
    write_logger
    collect_and_show --top 1 -- sh -c './logger 5 >profile.log'
    assert_json '[.profiles[0].series[].name] | unique' '["work"]'
    assert_function main calls=1
    collect_and_show --functions 'ma*,absent' -- sh -c './logger 5 >profile.log'
    assert_json '[.profiles[0].series[].name] | unique' '["main"]'
    assert_output "absent: no such function"
}

@test "a malformed log fails the job, and names the line" {
    write_logger
    run_status 2 perf collect macro-log -- sh -c './logger 2 | sed 3s/5/4/ >profile.log'
    assert_contains "$output$stderr" "profile.log:3: time runs backwards"
}

@test "after a crash, what was logged is kept" {
    write_logger
    run_status 2 perf collect macro-log -- sh -c './logger 3 | head -n 4 >profile.log; kill -9 $$'
    run --separate-stderr perf show --json
    assert_function work calls=2 total=1000000
    assert_json '.profiles[0].series' '[]'
    assert_output "as far as it got" "2 calls left open"
}

@test "a main that calls itself is told from an appended run" {
    printf '%s -- time : %s.000000s\n' main 1 main 2 END 3 END 5 >self.log
    run_ok perf show self.log --json
    assert_function main calls=2 total=4000000000
    refute_output appended
    run_status 2 sh -c 'cat self.log | perf show -'
    assert_stderr "stdin:4" "main on line 2"
}

@test "a log reads the same with CRLF, in UTF-16, and from a pipe" {
    write_logger
    ./logger 5000 >clean.log
    sed 's/$/\r/' clean.log | tee crlf.log | iconv -t UTF-16 >wide.log
    for file in clean.log crlf.log wide.log -; do
        run_ok perf show "$file" --json <clean.log
        assert_function work calls=5000 total=5000000000
    done
}

# assert_sample FILE CALLS FUNCTIONS
assert_sample() {
    run_ok perf show "$1" --json
    assert_json '.profiles[0].functions | [(map(.calls) | add), length]' "[$2,$3]"
}

@test "the sample logs give their known figures" {
    [[ -d $SAMPLES ]] || skip "no sample logs in ../shared/data/formats"
    assert_sample "$SAMPLES/fibonacci_6_profile.log" 26 2
    assert_function main total=382000
    assert_function fibonacci calls=25
    assert_sample "$SAMPLES/profile_global.log" 313 33
    assert_function main total=16878074000
    assert_function affiche_menu calls=4 total=10908000
    assert_sample "$SAMPLES/unpadded-micros.log" 246 17
    assert_function menu calls=1 total=1831763000
    assert_function add calls=3 total=66000
    assert_output "main has no END" "leading zeros"
    assert_sample "$SAMPLES/nanos-from-zero.log" 178 2
    assert_function fibo calls=177
    assert_function main total=176969
    assert_sample "$SAMPLES/trailing-space.log" 52 9
    assert_function main total=3148184000
    assert_function lire_coup calls=7 total=2447529000
}

@test "the sample with garbage times is refused, and reads once mended as advised" {
    [[ -d $SAMPLES ]] || skip "no sample logs in ../shared/data/formats"
    run_status 2 perf show "$SAMPLES/garbage-times-many-roots.log"
    assert_stderr ".log:70: the time is negative" "74, 78"
    awk '$5 ~ /^-/ { $5 = time } { time = $5; print }' "$SAMPLES/garbage-times-many-roots.log" >log
    run_ok perf show ./log --json
    assert_json '.profiles[0].functions | map(.calls) | add' 40
    assert_function printTab calls=3 total=294000
}
