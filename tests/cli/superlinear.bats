load helpers

setup() {
    common_setup
    [ "$(uname -m)" = x86_64 ] || skip "the compiler source needs x86-64"
    perf init --no-hook >/dev/null 2>&1
    cat >.perf/config.yml <<'END'
build: cc -O1 -g work.c -o work
jobs:
  work:
    command: ./work $size
    matrix: {size: 1000..32000}
    collectors: instructions
END
    commit_file .gitignore work
}

# commit_work NAME STEPS [PREFIX]: a linear pass, and a function whose inner loop runs STEPS times.
commit_work() {
    commit_file work.c "#include <stdlib.h>
static volatile long sink;${3:-}
static void $1(long n)
{
    for (long i = 0; i < n; i += 500)
        for (long j = 0; j < $2; j += 20) sink += j;
}
int main(int argc, char **argv)
{
    const long n = atol(argv[1]);
    for (long i = 0; i < 400 * n; i++) sink += i;
    $1(n);
    return argc - 2;
}"
}

@test "a line that turns quadratic fails while it is under 1% of the run" {
    commit_work dedupe 400
    commit_work dedupe i
    run perf check --json
    [ "$status" -eq 1 ]
    assert_json '.changes[0] | [.basis, .samples, .ratio < 1.01]' '["exact",2,true]'
    assert_json '.changes[0].superlinear | map([.function, .file, .line, .class])' \
        '[["dedupe","work.c",6,"quadratic"]]'
    local format
    for format in text markdown junit; do
        run perf check --format "$format"
        [ "$status" -eq 1 ]
        [[ $output == *"dedupe at work.c:6 turned quadratic"* ]]
    done
    run_ok perf check --threshold 20%
    run_ok perf check HEAD HEAD~
    commit_file notes 1
    commit_file notes 2
    run_ok perf bisect HEAD~3 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~2)"
}

@test "stored counts name the line too" {
    commit_work dedupe 400
    run_ok perf collect
    commit_work dedupe i
    run_ok perf collect
    run perf check --stored
    [ "$status" -eq 1 ]
    [[ $output == *"dedupe at work.c:6 turned quadratic"* ]]
    run_ok perf show --json
    assert_json '.profiles[0].series[0] | [.class, .exponent]' '["quadratic",2]'
    run_ok perf check --threshold 20%
    assert_stderr "stored verdict"
}

@test "a quadratic line that moves to another name and place passes" {
    commit_work dedupe i
    commit_work drop_repeats i $'\n\n\n'
    run_ok perf check
}

@test "a count that does not repeat is judged in pairs" {
    commit_work dedupe 400
    sed -i 's/i = 0; i < 400/i = -n * (runs() % 3) * 8; i < 400/; 1a #include <stdio.h>\
static long runs(void) { FILE *f = fopen("runs", "a"); fputc(0, f); return ftell(f); }' work.c
    git commit -qam "Vary the work"
    commit_file README words
    run perf check --json --budget 1s
    [ "$status" -ne 1 ]
    assert_json '.changes[0].basis' paired
}

@test "the hook's notice names the line" {
    perf init >/dev/null
    commit_work dedupe 400
    run_ok perf status --wait
    commit_work dedupe i
    run_ok perf status --wait
    assert_output "is worse" "dedupe at work.c:6 turned quadratic" "see the cause with 'perf why"
}

@test "the log and the scatter give a power's exponent" {
    awk 'BEGIN { print "size,value"; for (n = 100; n < 9000; n *= 2) print n "," int(n ^ 1.585) }' >k.csv
    run_ok perf import k.csv
    run_ok perf log
    assert_output "power n^1.5"
    run_ok perf show scatter -o k.svg
    grep -q 'O(n^1.5' k.svg
}
