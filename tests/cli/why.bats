load helpers

setup() {
    common_setup
    [ "$(uname -m)" = x86_64 ] || skip "the compiler source needs x86-64"
    perf init --no-hook >/dev/null 2>&1
    configure time
    echo -O2 >flags
    cat >list.c <<'END'
#include <stdlib.h>
struct node { struct node *next; };
__attribute__((noinline)) static struct node *last(struct node *node)
{
    while (node->next) node = node->next;
    return node;
}
static struct node *make(int count)
{
    struct node *head = calloc(1, sizeof(*head)), *tail = head;
    for (int i = 0; i < count; i++) {
        tail = tail->next = calloc(1, sizeof(*head));
    }
    return head;
}
int main(int argc, char **argv)
{
    return !last(make(atoi(argv[argc - 1])));
}
END
    git add flags list.c
    git commit -qm Start
}

configure() {
    cat >.perf/config.yml <<END
build: cc @flags list.c -o list
jobs:
  list:
    command: ./list \$size
    matrix: {size: 100..1600}
    collectors: $1
END
}

change() {
    sed -i "$@"
    git commit -qam Change
}

walk_for_each_item() {
    change 's/tail = tail->next/last(head)->next/' list.c
}

@test "why: an untouched callee is traced to the changed line that calls it" {
    walk_for_each_item
    run_ok perf why --json
    assert_json '.causes[0] | [.job, .metric, .function, .file, .line, .share > 0.95, .to_class]' \
        '["list","instructions","last","list.c",5,true,"quadratic"]'
    assert_json '.causes[0].origin | [.function, .file, .line]' '["make","list.c",12]'
    run_ok perf why
    assert_contains "$output" "called more often"
    assert_contains "$output" "12 +         last(head)->next"
    assert_contains "$output" "-         tail = tail->next"
}

@test "why: an improvement is explained too" {
    walk_for_each_item
    run_ok perf why HEAD HEAD~ --json
    assert_json '.causes[0] | [.function, .new < .old, .origin.line]' '["last",true,12]'
}

@test "why: a rename and a move are no cause beside a real change" {
    walk_for_each_item
    sed -n 2,7p list.c | sed s/last/final/ >walk.h
    git add walk.h
    change -e '2,7c#include "walk.h"' -e s/last/final/ -e 's/^    return head;/    for (volatile int i = 0; i < 200000; i++) {}\n&/' list.c
    run_ok perf why --json
    assert_json '.causes | map([.function, .origin.line])' '[["make",9]]'
}

@test "why: without a changed line it names the changed files" {
    change s/O2/O0/ flags
    run_ok perf why --json
    assert_json '[.causes[].origin] | unique' '[null]'
    run_ok perf why
    assert_contains "$output" "no changed line explains it"
    assert_contains "$output" "these files changed: flags"
}

@test "why: says when nothing moved, and when only time did" {
    sed -i 's/100..1600/[10000]/' .perf/config.yml
    change '1i/* A list. */' list.c
    run_ok perf why --threshold 900% --budget 0.1s
    assert_contains "$output" "Nothing moved"
    change -e '1i#include <unistd.h>' -e 's/return !last/usleep(200000); &/' list.c
    run_ok perf why
    assert_contains "$output" "time moved, and the count of instructions did not"
    assert_contains "$output" "in waiting"
}

@test "why: time that went against the count is explained too" {
    sed -i 's/100..1600/[10000]/' .perf/config.yml
    sed -i 's/collectors: time/collectors: {time: {runs: 1}}/' .perf/config.yml
    perf collect
    change -e '1i#include <unistd.h>' -e 's|return !last(make(|usleep(100000); &-9000 + |' list.c
    perf collect
    perf export --format json | jq --arg base "$(git rev-parse HEAD~)" '.profiles[0].series[0].pairings =
        [{$base, verdict: "regression", ratio: 9, low: 8, high: 10, threshold: 0.03, old: 1e7, new: 9e7, pairs: 12}]' >"$TMPDIR/paired.json"
    perf rm HEAD
    perf import "$TMPDIR/paired.json"
    run_ok perf why
    assert_output "the count of instructions went the other way" "in waiting"
}

@test "why: data from the setup is not blamed on the one changed function" {
    sed -i 's|command: .*|setup: sh prepare $size >data\n    command: ./list $(cat data)|' .perf/config.yml
    sed -i -e '1a__attribute__((noinline)) static void start(void)\n{\n    srand(1);\n}' -e 's/return !last/start();\n    &/' list.c
    commit_file prepare 'echo $1'
    echo 'echo $(($1 * 9))' >prepare
    sed -i 's/srand(1)/srand(2)/' list.c
    git commit -qam Change
    run_ok perf why --json
    assert_json '.causes | map(select(.function == "make"))[0] | [.share > 0.5, .origin]' '[true,null]'
}

@test "why: growth in memory goes to the function that allocates" {
    configure '{memory: {stacks: all}}'
    change '12s/calloc(1,/calloc(50,/' list.c
    run_ok perf why --json
    assert_json '.causes | map(select(.metric == "bytes"))[0] | [.function, .share > 0.95, .origin.line]' \
        '["main",true,12]'
}

@test "why: stored profiles are enough" {
    configure instructions
    walk_for_each_item
    change '$a/* The end. */' list.c
    perf collect HEAD~2 >/dev/null
    perf collect HEAD~ >/dev/null
    perf collect HEAD >/dev/null
    rm -r .git/perf/checkouts
    run_ok perf why HEAD~2 --json
    assert_json '.causes[0] | [.function, .origin.line, .new_calls]' '["last",12,1601]'
    [ ! -e .git/perf/checkouts ]
    run perf check HEAD~2 --stored --json
    assert_json '.causes[0].origin.line' 12
}

@test "why: uncommitted work, a first commit and a broken build" {
    sed -i 's/tail = tail->next/last(head)->next/' list.c
    run_ok perf why WORK --json
    assert_json '.causes[0].origin.line' 12
    change '1i#error broken' list.c
    run perf why
    [ "$status" -eq 2 ]
    assert_contains "$output" "broken"
    change '1d' list.c
    run_status 2 perf why
    git checkout -q --detach "$(git rev-list --max-parents=0 HEAD)"
    run perf why
    [ "$status" -eq 2 ]
    assert_contains "$output" "first commit"
}

@test "why: check and bisect show the causes" {
    configure instructions
    walk_for_each_item
    local format
    for format in text markdown; do
        run perf check --format "$format"
        [ "$status" -eq 1 ]
        assert_contains "$output" "from the change at list.c:12 in make"
        refute_contains "$output" "x to " # an exact count has no interval
    done
    run perf check --json
    assert_json '.causes[0].origin.line' 12
    run_ok perf bisect HEAD~ HEAD --json
    assert_json '.causes[0].origin.line' 12
}

@test "why: the hook's notice names the changed line" {
    configure instructions
    perf collect >/dev/null
    perf init >/dev/null 2>&1
    walk_for_each_item
    run perf status --wait
    assert_contains "$output" "from the change at list.c:12"
}

@test "why: a callback is traced to the change that has it called more often" {
    cat >list.c <<'END'
#include <stdlib.h>
#define APART __attribute__((noinline))
struct text {
    int count;
};
static volatile int sum;
static void put(int count) { for (int i = 0; i < 50; i++) sum += count; }
void (*volatile callback)(int) = put;
APART static void emit(int count) { callback(count); }
APART static void write_all(int size)
{
    for (int i = 0; i < size; i += 4) emit(i);
}
APART static int fresh(int size) { while (size--) sum += sum * size; return 0; }

int main(int argc, char **argv)
{
    write_all(atoi(argv[argc - 1]));
    return 0;
}
END
    git commit -qam "Write through a callback"
    change 's/i += 4/i++/; s/int count;/long count;/; s/^    return 0/    return fresh(atoi(argv[1]))/' list.c
    run_ok perf why
    assert_matches "$output" 'in put at list.c:7[^%]*probably from the change at list.c:12 in write_all'
    assert_contains "$output" "in fresh at list.c:14: 0 ->"
    refute_contains "$output" "constant -> linear"
}

@test "why: the site links to the changed line, and quotes it only on request" {
    configure '[instructions, memory]'
    git remote add origin git@github.com:owner/list.git
    perf collect >/dev/null
    change 's/tail = tail->next = calloc(1/last(head)->next = calloc(4/' list.c
    perf collect >/dev/null
    run_ok perf site
    local id
    id=$(git rev-parse HEAD)
    assert_contains "$(<"perf-site/commits/$id/index.html")" \
        "https://github.com/owner/list/blob/$id/list.c#L12" "of the change is in last" \
        "of the change is in main, 12.8 kB → 51.2 kB"
    run -1 grep -rF 'last(head)' perf-site
    run_ok perf site --source
    assert_contains "$(<"perf-site/commits/$id/index.html")" '12 +         last(head)'
}

@test "why: files are relative to a project in a subfolder" {
    mkdir part
    mv .perf flags list.c part
    git add -A
    git commit -qm Move
    cd part
    walk_for_each_item
    run_ok perf why --json
    assert_json '.causes[0] | [.file, .origin.file, .origin.line]' '["list.c","list.c",12]'
}

@test "why: --flame draws the difference" {
    walk_for_each_item
    run_ok perf why --flame "$TMPDIR/why.svg"
    assert_contains "$(cat "$TMPDIR/why.svg")" last "$(git rev-parse --short=7 HEAD~)"
}

@test "why: time in code that is not counted goes to its function by samples" {
    sed -i 's/100..1600/[100]/' .perf/config.yml
    change -e '1i__attribute__((noinline)) static void spin(long n) { __asm__ volatile("1: dec %0; jnz 1b" : "+r"(n)); }' \
        -e 's/return !last/spin(1000); &/' list.c
    change 's/spin(1000)/spin(60000000)/' list.c
    # The old side is mostly too short for a sample.
    run_ok perf why --json --flame "$TMPDIR/why.svg"
    assert_json '.causes[0] | [.metric, .function, .line, .share > 0.5]' '["cpu","spin",1,true]'
    assert_matches "$(cat "$TMPDIR/why.svg")" '<title>spin[^<]* ms'
    run_ok perf why HEAD HEAD~ --json
    assert_json '.causes[0] | [.metric, .function, .share > 0.5]' '["cpu","spin",true]'
}

@test "why: comments, idle neighbours and namesakes are no origin" {
    sed -i 's/100..1600/[1000]/; s/list.c/list.c other.c/' .perf/config.yml
    cat >list.c <<'END'
#define ROUNDS 1
volatile long sum;
int gone(int x) {
    return x + 41;
}
__attribute__((noinline)) static void work(long n) {
    /* Adds things up,
       slowly. */
    for (long i = 0; i < n * ROUNDS; i++)
        sum++;
}
int idle(int x) {
    return x + 1;
}
void other(void);
int main(void) { work(1000); other(); }
END
    commit_file other.c '__attribute__((noinline)) static void work(void) { *(volatile int[]){0} = 5; }
void other(void) { work(); }'
    change 's/ROUNDS 1/ROUNDS 9/; /gone/,/^}/d; s/slowly/one by one/; s|sum++;|& // Count.|; s/x + 1/x + 2/; s/= 5/= 6/' list.c other.c
    run_ok perf why --json
    assert_json '.causes | map([.function, .guessed, .origin.file, .origin.line, .origin.indirect])' \
        '[["work",false,"list.c",1,true]]'
}

@test "why: lambdas are told apart, and a library's cost goes to the call that moved" {
    sed -i 's/100..1600/[1000]/; s/cc @flags/g++ @flags/' .perf/config.yml
    cat >list.c <<'END'
#include <algorithm>
#define APART __attribute__((noinline))
volatile long sum;
int big[4000], few[3], count = 1000;
APART void rank_all() { std::sort(big, big + count); }
APART void tidy() { std::sort(few, few + 3); }
template <class F> APART void each(long n, F f) { for (long i = 0; i < n; i++) f(); }
void first() {
    each(1000, [] {
        for (int j = 0; j < 10; j++) sum++;
    });
    each(1000, [] {
        for (int j = 0; j < 20; j++) sum++;
    });
}
void second() {
    each(1000, [] {
        for (int j = 0; j < 30; j++) sum++;
    });
}
namespace {
struct A { APART void run() { for (int j = 0; j < 9000; j++) sum++; } };
struct B { APART void run() { for (int j = 0; j < 8000; j++) sum--; } };
}
int main() {
    for (int i = 0; i < count; i++) big[i] = i * 7919 % 4001;
    rank_all();
    for (int i = 0; i < 5000; i++) tidy();
    first(), second(), A().run(), B().run();
}
END
    git commit -qam Sort
    change 's/count = 1000/count = 4000/; 9s/1000/9000/; 13s/j++/++j/; 18s/j++/++j/; s/j < 8000/j < 30000/' list.c
    run_ok perf why
    assert_matches "$output" 'in first\(\)::\{lambda\}::operator\(\) at list.c:10[^%]*from the change at list.c:9'
    assert_contains "$output" "probably in rank_all()" "in (anonymous namespace)::B::run at"
    refute_contains "$output" "in tidy()"
}
