load helpers

# write_program FOLDER: a linear pass on line 6, and a quadratic line 13 that is under 1% of the run.
write_program() {
    write_file "$1/work.c" <<'END'
#include <stdlib.h>
static volatile long sink;
static void pass(long n)
{
	for (long i = 0; i < 2000 * n; i++)
		sink += i * 3; /* the linear pass */
}
__attribute__((noinline)) static void pairs(long n)
{
    for (long i = 0; i < n / 10; i++)
        for (long j = 0;
             j < n / 10; j++)
            sink ^= j; /* every pair */
}
int main(int argc, char **argv)
{
    const long n = atol(argv[argc - 1]);
    pass(n);
    if (n > 1000)
        abort();
    pairs(n);
}
END
}

# configure SOURCE [SIZES]
configure() {
    write_config <<END
build: cc -O1 -o work $1
jobs:
  work: {command: ./work \$size, matrix: {size: [${2:-50, 100, 200, 400, 800}]}, collectors: instructions}
END
}

need_counts() {
    [[ $(uname -m) == x86_64 ]] || skip "the compiler's counters need x86-64"
}

measure() {
    need_counts
    write_program src && configure src/work.c "${1-}" && commit && run perf collect
}

# write_profile FILE [NOISE]: lines.json, whose line 2 of FILE is quadratic.
write_profile() {
    jq -n --arg file "$1" --arg noise "${2:-none}" '[10, 20, 40, 80, 160] as $n | {version: 1, profiles: [{
        job: "j", collector: "instructions", outcome: "ok",
        series: [{name: "j", metric: "instructions", unit: "count", noise: $noise, sizes: $n,
                  values: [$n[] | . * . + 10]}],
        call_tree: {metric: "instructions", unit: "count", functions: ["main", "f"], nodes: [
            {function: 0, calls: 1, self: 10}, {parent: 0, function: 1, calls: 0, self: 25000},
            {function: 1, calls: 2, self: 600}]},
        line_table: {sizes: $n, lines: [
            {file: "main.c", line: 1, function: "main", costs: [$n[] | 10]},
            {file: $file, line: 2, function: "f", costs: [$n[] | . * .]}]}}]}' >"$BATS_TEST_TMPDIR/lines.json"
    PROFILE=$BATS_TEST_TMPDIR/lines.json
}

@test "a small quadratic line is named amid the source of its commit" {
    measure
    write_file src/work.c <<<'changed since'
    run_ok perf show lines --top 1
    assert_output "src/work.c: pass" "the linear pass" "src/work.c: pairs" "at n = 800"
    grep -Eq '0\.[0-9]% +quadratic +13 +sink \^= j;' <<<"$output" || fail "no quadratic line"
    run_ok perf show
    assert_output "faster than n log n" "src/work.c:13 in pairs"
    run_ok perf show table
    assert_output "quadratic   pairs" "linear      pass"

    run_ok perf show --json
    assert_json '.profiles[0].method' compiler
    assert_json '.profiles[0] | ([.lines[].cost] | add) == .series[0].by_size[-1].median'
    assert_json '.profiles[0].lines[] | select(.line == 13) | [.file, .function, .class] == ["src/work.c", "pairs", "quadratic"]'
    assert_json '.profiles[0].functions[] | select(.name == "pass") | .class' linear

    perf export -o all.json
    run_ok perf show all.json lines
    assert_output "quadratic  src/work.c:12  pairs"

    run_ok perf postprocess filter --max-size 400
    run_ok perf show lines --json
    assert_json '.profiles[0] | .lines_size == 400 and ([.lines[].cost] | add) == .series[0].by_size[-1].median'
}

@test "callgrind_annotate reads the export, with its files and lines" {
    command -v callgrind_annotate >/dev/null || skip "needs callgrind_annotate"
    measure
    cost=$(perf show --json | jq '.profiles[0].lines[] | select(.line == 13) | .cost')
    run_ok perf export -o out.callgrind
    run_ok callgrind_annotate --auto=yes --threshold=100 out.callgrind
    assert_output src/work.c:pairs
    [[ -z $stderr ]] || fail "it complains"
    tr -d , <<<"$output" | grep -Eq "^ *$cost .*every pair" || fail "line 13 does not cost $cost"
}

@test "a call tree without lines comes back from callgrind's format" {
    printf '%s\n' 'main 5' 'main;(1) odd 7' 'main;b 11' 'main;b;c 13' >in.folded
    perf export in.folded -o out.callgrind
    run_ok perf show out.callgrind --json
    assert_json '[.profiles[0].functions[] | [.name, .total, .self]] == [["main", 36, 5], ["b", 24, 11], ["c", 13, 13], ["(1) odd", 7, 7]]'
}

@test "the counts of a size that failed are those so far, and make no class" {
    measure "50, 100, 200, 400, 800, 1600"
    run_ok perf show lines
    assert_output "instructions so far at n = 1600" "every pair"
    run_ok perf show --json
    assert_json '.profiles[0].lines_unfinished'
    assert_json '.profiles[0].lines[] | select(.line == 13) | [.cost, .class] == [0, "quadratic"]'
}

@test "the source of WORK and of the overlay is what was measured" {
    need_counts
    write_program bench && configure bench/work.c 50 && commit
    sed -i 's/the linear pass/uncommitted/' bench/work.c
    run_ok perf collect WORK
    echo 'overlay: [bench]' >>.perf/config.yml
    sed -i 's/uncommitted/overlaid/' bench/work.c
    run_ok perf collect HEAD
    sed -i 's/overlaid/later/' bench/work.c
    run_ok perf show WORK lines
    assert_output uncommitted
    run_ok perf show HEAD lines
    assert_output overlaid
    rm -r .git/perf/objects
    run_ok perf show HEAD lines
    assert_output "(no source)"
}

@test "work that was measured in place has its source while the file is unchanged" {
    need_counts
    write_program src && configure src/work.c 50 && commit
    sed -i 's/the linear pass/in place/' src/work.c
    run_ok perf collect --in-place
    run_ok perf show WORK lines
    assert_output "in place"
    sed -i 's/in place/later/' src/work.c
    run_ok perf show WORK lines
    assert_output "(no source)"
}

@test "source is found from a subfolder, through links and in submodules, but never outside" {
    new_repo "$BATS_TEST_TMPDIR/library"
    commit_file lib.c $'one\nin the submodule'
    printf 'one\nsecret\n' >"$BATS_TEST_TMPDIR/secret.c"
    cd "$REPO"
    git -c protocol.file.allow=always submodule -q add "$BATS_TEST_TMPDIR/library" vendor
    write_file common/c.h <<<$'one\nin the common folder'
    write_file app/short.c <<<'secret, and too short'
    cd app
    write_config <<<'jobs: {j: {command: "true"}}'
    ln -s ../common linked && ln -s "$BATS_TEST_TMPDIR/secret.c" absolute.c
    ln -s ../../secret.c relative.c && ln -s loop.c loop.c
    commit
    printf 'one\nsecret\n' >untracked.c
    while IFS='|' read -r file expected; do
        write_profile "$file"
        run_ok perf import "$PROFILE"
        run_ok perf show lines --series f
        assert_output "$expected"
        refute_output "  secret"
    done <<END
../vendor/lib.c|in the submodule
../common/c.h|in the common folder
linked/c.h|in the common folder
../../secret.c|../../secret.c: f (no source)
$BATS_TEST_TMPDIR/secret.c|(no source)
absolute.c|absolute.c: f (no source)
relative.c|relative.c: f (no source)
loop.c|loop.c: f (no source)
untracked.c|untracked.c: f (no source)
short.c|short.c: f (no source)
END
}

@test "source stays text, within 80 columns" {
    write_config <<<'jobs: {j: {command: "true"}}'
    commit_file a.c "$(printf 'one\r\n\t\033[31mred %%s 日本語 %0200d\r\n' 0)"
    write_profile a.c
    run_ok perf import "$PROFILE"
    run_ok perf show lines
    assert_output "red %s 日本語 000" "0…"
    refute_output $'\033' $'\r' $'\t'
    (($(LC_ALL=C.UTF-8 wc -L <<<"$output") <= 80)) || fail "too wide"
}

@test "--file adds up, and a noisy count gives no classes" {
    write_profile src/a.c
    run_ok perf show "$PROFILE" lines --file 'src/*' --json
    assert_json '[.profiles[0].lines[] | [.file, .cost, .class]] == [["src/a.c", 25600, "quadratic"]]'
    run_ok perf show "$PROFILE" lines --file a.c --file main.c
    assert_output "src/a.c:2  f" "main.c:1   main"
    run_ok perf show "$PROFILE" lines --file b.c
    assert_output "no line that ran matches"
    write_profile src/a.c timing
    run_ok perf show "$PROFILE" --json
    assert_json '[.profiles[0] | .lines[], .functions[] | .class] == [null, null, null, null]'
}

@test "a function that was also inlined has no mean" {
    write_profile a.c
    run_ok perf show "$PROFILE" table
    grep -Eq '^ +2 +25.6 k +25.6 k +- ' <<<"$output" || fail "f has a mean"
    run_ok perf show "$PROFILE" table --root f
    refute_output mean
    run_ok perf show "$PROFILE" treemap -o -
    refute_output "12.8 k"
}

@test "bad lines in JSON are refused with their cause" {
    write_profile a.c
    while IFS='|' read -r change message; do
        jq ".profiles[0] |= ($change)" "$PROFILE" >bad.json
        run_status 2 perf show bad.json
        assert_stderr bad.json: "$message"
    done <<'END'
.line_table.sizes[1] = 10|must be rising
.line_table.lines[1].costs = [1]|a.c:2 needs a list of 'costs'
.line_table.lines[1].costs[0] = -1|is not a whole number
del(.line_table.lines[0].file)|needs the texts
del(.call_tree)|needs a 'call_tree'
END
}
