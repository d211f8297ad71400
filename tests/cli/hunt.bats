#!/usr/bin/env bats
# perf hunt. A seed and a number of runs make each hunt the same on any machine.

load helpers

PROGRAMS=$PROJECT_ROOT/tests/bench/hunt

# project SOURCE [COMMAND [FLAGS]]: one job, p, for a program with a fault.
project() {
    cp "$PROGRAMS/$1" "$PROGRAMS/input.h" "$PROGRAMS/${1%.*}.txt" .
    write_config <<EOF
# Measured on each commit.
build: cc -O2 ${3-} $1 -o p
jobs:
    p:  # the parser
        command: ${2:-./p}
        input: ${1%.*}.txt

# Nothing is kept.
keep: []
EOF
    git add -A
    commit "Add $1"
}

# own_program [COMMAND [FLAGS]]: the same for a main.c from stdin.
own_program() {
    write_file main.c
    cp "$PROGRAMS/input.h" .
    write_config <<<"{build: cc -O1 ${2-} main.c -o p, jobs: {p: {command: ${1:-./p}}}}"
    git add -A
    commit "Add a program"
}

# rescanning_program [COMMAND [FLAGS]]: a quadratic that is quick to find and to confirm.
rescanning_program() {
    own_program "$@" <<'EOF'
#include "input.h"
int main(void)
{
    volatile size_t sum = 0;
    for (const char *at = read_input(); *at; at++)
        sum += strspn(at, "a");
}
EOF
}

hunt() {
    run_status "$1" perf hunt --seed 1 --runs "$2" "${@:3}"
}

@test "hunt: a keyword that no sample has leads to the line, and a saved job watches it" {
    project comments.c
    # libc's search is as quadratic, and far quicker to confirm.
    commit_file comments.c "$(sed '/^static.*find_end/,/^}/c\
static const char *find_end(const char *at) { return strstr(at, "-->"); }' comments.c)"
    git tag faulty
    sed -i 's/MENDED && !end/!end/' comments.c
    commit_file comments.c "$(<comments.c)" "Mend it"
    hunt 0 200
    assert_matches "$output" '^p: nothing found in [0-9]+ runs .* reached [0-9]+ of [0-9]+ lines$'

    sed -i 's/$/\r/' .perf/config.yml
    cp .perf/config.yml "$TMPDIR/before"
    hunt 1 600 faulty --save --json
    assert_json '.findings | map([.job, .function, .file, .class, .input, .saved])' \
        '[["p","find_end","comments.c","quadratic",[{"repeat":"<!--"}],"p-find_end"]]'
    assert_equal "$(diff "$TMPDIR/before" .perf/config.yml | grep -c '^<')" 0
    assert_equal "$(sed -n '7,8p;$p' .perf/config.yml)" \
        $'    p-find_end:\r\n        command: "./p"\r\nkeep: []\r'
    run_status 1 perf check HEAD faulty --job p-find_end
    assert_output quadratic
    run_ok perf check faulty HEAD --job p-find_end

    # What was kept is found again at once, and is neither hunted nor saved twice.
    cp .perf/config.yml "$TMPDIR/before"
    run_status 1 perf hunt faulty --runs 1 --save
    assert_output "p: quadratic time in find_end at comments.c:" "a 1 MB input would take about" \
        "the job 'p-find_end' watches it"
    refute_output "p-find_end:"
    cmp "$TMPDIR/before" .perf/config.yml
}

@test "hunt: a range reports only the growth that its base lacks" {
    rescanning_program
    commit_file main.c "$(sed '1a/* A remark. */' main.c)"
    hunt 0 100 HEAD~...HEAD
    assert_output "nothing new found" "left out 1"
    own_program <<'EOF'
#include "input.h"
static void add_key(const char *key)
{
    static char keys[1 << 21];
    if (strlen(key) < 9 && !strstr(keys, key))
        strcat(keys, key);
}
int main(void)
{
    for (char *key = strtok(read_input(), " "); key; key = strtok(NULL, " "))
        add_key(key);
}
EOF
    hunt 1 400 HEAD~...HEAD --format markdown
    # shellcheck disable=SC2016 # it is the pattern's counter
    assert_output '- p: quadratic time in add\_key at main.c:' '\$i' "in changed functions"
}

@test "hunt: one seed gives the same findings on any number of cores, and through a pipe" {
    # shellcheck disable=SC2016 # perf expands it
    project escapes.c './p <$input >/dev/null'
    hunt 1 700 --json
    local first
    first=$(json '[.runs, (.findings[] | .line, .input, .size)]')
    run_status 1 taskset -c "$(taskset -cp $$ | grep -oP ': \K\d+')" perf hunt --seed 1 --runs 700 --json
    assert_json '[.runs, (.findings[] | .line, .input, .size)]' "$first"

    # shellcheck disable=SC2016
    rescanning_program 'cat $input | ./p' -static
    hunt 1 100 --json
    assert_json '.findings | map([.line, .class])' '[[6,"quadratic"]]'
}

@test "hunt: an exponential, a deep recursion and growing memory each have their kind" {
    # Neither the helper nor the quadratic beside the recursion is to blame.
    own_program <<'EOF'
#include "input.h"
static volatile int sink;
__attribute__((noinline)) static void help(void) { for (int i = 0; i < 9; i++) sink++; }
__attribute__((noinline)) static void twice(size_t depth)
{
    for (int i = 0; depth && i < 2; i++)
        help(), twice(depth - 1);
}
int main(void)
{
    const size_t depth = strspn(read_input(), "(");
    for (size_t i = 0; i < depth * depth; i++)
        sink++;
    twice(depth);
}
EOF
    hunt 1 60 --json
    assert_json '.findings | map([.kind, .class, .function])' '[["time","exponential","twice"]]'
    project nesting.c
    hunt 1 1000 --json
    assert_json '.findings | map([.kind, .function, .input])' '[["stack","read_value",[{"repeat":"["}]]]'
    project paths.c
    hunt 1 600 --json
    assert_json '.findings | map([.kind, .class])' '[["memory","quadratic"]]'
}

@test "hunt: cost that a limit bounds is no finding, until the limit goes" {
    project nesting.c ./p -DMENDED=1
    hunt 0 600
    # This limit lies beyond the cost at which a confirmation would end.
    own_program <<'EOF'
#include <string.h>
#include <unistd.h>
int main(void)
{
    static char text[10001];
    volatile size_t found = 0;
    for (ssize_t left = read(0, text, 10000); left > 0; left--)
        for (const char *at = text + left; *at; at++)
            found += (size_t)(*at == 'x') + (*at == 'y') + (*at == 'z') + (*at == '!');
}
EOF
    hunt 0 1
    commit_file main.c "$(sed 's/1000\([01]\)/9000\1/' main.c)" "Raise the limit"
    hunt 1 1 HEAD~...HEAD
}

@test "hunt: a keyword that a macro spells is found, and a template's cost goes to its caller" {
    write_file main.cpp <<'EOF'
#include <cstdio>
#include <cstring>
#define NAME(word) #word
#include <scan.h>
int main()
{
    char word[32];
    const char *volatile wanted = NAME(EMERGENCY);
    for (int count = 0; scanf("%31s", word) == 1; scan(1))
        if (strcmp(word, wanted) == 0)
            scan(count += 1);
}
EOF
    write_file "$TMPDIR/include/scan.h" <<<'template <class T> void scan(T count) { while (count) count--; }'
    write_file log.txt <<<'INFO'
    write_config <<<"{build: c++ -O0 -isystem $TMPDIR/include main.cpp -o p, jobs: {p: {command: ./p, input: log.txt}}}"
    git add -A
    commit "Add a program"
    hunt 1 400
    assert_output "quadratic time in main at main.cpp:11" EMERGENCY
}

@test "hunt: time that grows in a library is named, but is no finding" {
    own_program <<'EOF'
#include <regex.h>
#include "input.h"
int main(void)
{
    regex_t expression;
    regcomp(&expression, "[^=]+=", REG_EXTENDED);
    return regexec(&expression, read_input(), 1, &(regmatch_t){0}, 0);
}
EOF
    hunt 0 1
    assert_output "the time of a library, called at main.c:7, grows too fast" "nothing found"
}

@test "hunt: crashes and endless runs are kept, and nothing is left running or written" {
    own_program <<'EOF'
#include <unistd.h>
#include "input.h"
int main(void)
{
    const char *text = read_input();
    if (strstr(text, "crash"))
        return *(volatile int *)NULL;
    for (volatile bool spins = strstr(text, "spin"); spins;)
        continue;
    if (strstr(text, "stay") && fork() == 0 && setsid() > 0)
        execlp("sleep", "sleep", "271828", NULL);
    FILE *file = strstr(text, "fill") ? fopen("litter", "w") : NULL;
    return file && (fseek(file, 1L << 30, SEEK_SET) || fputc('x', file) < 0 || fclose(file));
}
EOF
    hunt 0 500 --json
    assert_json '[.crashes[] | select(.line) | [.kind, .line, .input]] | sort' \
        '[["crash",7,["crash"]],["hang",8,["spin"]]]'
    assert_equal "$(cat "$(json '.crashes[] | select(.line == 7) | .path')")" crash
    assert_json 'any(.crashes[]; .input == ["fill"])'
    run ! pgrep -fx 'sleep 271828'
    assert_equal "$(git status --porcelain)" ""
}

@test "hunt: a program that ignores its input, is random, or cannot be counted is refused" {
    own_program <<<'int main(void) { return 0; }'
    hunt 2 100
    assert_stderr "ignores its input"
    own_program <<'EOF'
#include <stdio.h>
int main(void)
{
    FILE *runs = fopen("runs", "a");
    for (volatile long left = 1L << ftell(runs) % 16; left; left--)
        continue;
    return fputc('x', runs) < 0;
}
EOF
    hunt 2 100
    assert_stderr "not deterministic"
    write_config <<<'{build: "true", jobs: {p: {command: cat}}}'
    hunt 2 100
    assert_stderr "cannot be counted"
    write_config <<<'{build: "false", jobs: {p: {command: ./p, collectors: benchmarks}}}'
    hunt 2 100
    assert_stderr "makes its own inputs"
    write_config <<<'{build: cc main.c -o p, jobs: {p: {command: ./p, hunt: {samples: "*.json"}}}}'
    hunt 2 100
    assert_stderr "no file matches '*.json'"
}

@test "hunt: an interrupt keeps the findings" {
    # The plain build confirms a finding, so a counted run after that comes after the finding.
    write_file marks.c <<EOF
#include <fcntl.h>
#include <unistd.h>
__attribute__((destructor)) static void mark(void)
{
#ifdef PERF_COUNTING
    link("$TMPDIR/confirming", "$TMPDIR/found");
#else
    creat("$TMPDIR/confirming", 0600);
#endif
}
EOF
    rescanning_program ./p marks.c
    perf hunt --seed 1 --budget 10m >"$TMPDIR/out" 3>&- 4>&- &
    wait_until test -e "$TMPDIR/found"
    kill -INT $!
    wait $! || true
    assert_contains "$(<"$TMPDIR/out")" "quadratic time in main"
}
