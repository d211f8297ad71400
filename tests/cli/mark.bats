load helpers

write_fact() {
    write_file "${1:-fact.c}" <<'END'
#include <stdio.h>

static long fact(int n)
{
    if (n < 2) return 1;
    return n * fact(n - 1);
}

int main(void) { printf("%ld\n", fact(10)); }
END
}

# Marks fact.c, builds it as perf says to, and runs it.
log_fact() {
    write_fact
    run_ok perf mark --force --json fact.c
    cc -std=c99 -pedantic -Wall -Wextra -Werror -I"$(json .include)" fact.c -o fact
    assert_equal "$(./fact)" 3628800
}

# write_job BUILD COMMAND GLOBS
write_job() {
    write_config <<END
${1:+build: $1}
jobs:
  fact:
    command: $2
    collectors: {macro-log: {mark: [$3]}}
END
}

assert_calls() {
    run_ok perf show --json
    assert_json "[.profiles[0].functions[] | [.name, .calls]] | sort" "$1"
}

assert_clean() {
    assert_equal "$(git status --porcelain)" ""
}

@test "a marked fact(10) logs 22 lines, and keeps its line numbers" {
    log_fact
    assert_equal "$(wc -l <profile.log)" 22
    assert_equal "$(wc -l <fact.c)" 9
}

@test "twice is once, and undo restores the bytes, all without --force" {
    write_fact plain.c
    { printf '\xef\xbb\xbf' && sed '/^$/d; s/$/\r/' plain.c | head -c -2; } >windows.c
    commit
    run_ok perf mark plain.c windows.c ./plain.c
    assert_output "Marked 4 functions in 2 files" "Compile with -I"
    once=$(git diff)
    run_ok perf mark plain.c windows.c
    assert_equal "$(git diff)" "$once"
    run_ok perf mark --undo plain.c windows.c
    assert_output "Unmarked 4 functions in 2 files"
    assert_clean
}

@test "undo leaves what the user wrote" {
    commit_file a.c $'#include <macro_profiler.h>\nvoid f(void) { PROFILE }\nvoid g(void) {}'
    run_ok perf mark --json a.c
    assert_json '.files[0].functions' 1
    run_ok perf mark --undo a.c
    assert_clean
}

@test "the dry run changes nothing, and git applies its diffs" {
    files=(a.c 'sub/with space.c' $'sub/"é\t.c' bom.c)
    for file in "${files[@]}"; do write_fact "$file"; done
    printf '\xef\xbb\xbfint f(void)\r\n{\r\n}' >bom.c
    commit
    (cd sub && perf mark --dry-run "${files[@]/#/../}") >"$TMPDIR/mark.diff"
    assert_clean
    git apply "$TMPDIR/mark.diff"
    run_ok perf mark --json "${files[@]}"
    assert_json '[.files[].changed]' '[false,false,false,false]'
    perf mark --undo --dry-run "${files[@]}" >"$TMPDIR/undo.diff"
    git apply "$TMPDIR/undo.diff"
    assert_clean
}

@test "one file with uncommitted work stops them all, unless forced" {
    for name in clean edited staged; do write_fact $name.c; done
    commit
    echo '/* mine */' | tee -a edited.c >>staged.c
    git add staged.c
    write_fact untracked.c
    run_status 2 perf mark clean.c edited.c staged.c untracked.c
    assert_stderr "uncommitted changes in edited.c, staged.c, untracked.c" --force
    refute_contains "$(cat ./*.c)" PROFILE
    run_ok perf mark --force clean.c edited.c staged.c untracked.c
    assert_output "8 functions in 4 files"
    run_status 2 perf mark --undo edited.c
    run_ok perf mark --undo --force edited.c
    assert_equal "$(git diff --numstat edited.c)" $'1\t0\tedited.c'
}

@test "outside a repository it just works, and keeps links and modes" {
    cd "$TMPDIR"
    write_fact real.c
    chmod 664 real.c
    ln -s real.c link.c
    (umask 077 && perf mark link.c)
    assert_equal "$(readlink link.c) $(stat -c %a real.c) $(grep -c PROFILE real.c)" "real.c 664 2"
}

@test "what is skipped is listed with its file, line and reason" {
    commit_file a.c $'\nTEST(one) {\n}\nvoid f(void) {}'
    run_ok perf mark a.c
    assert_stderr "a.c:2: skipped TEST: a macro"
    run_ok perf mark --json a.c
    assert_json '.files[0].skipped | map([.line, .name])' '[[2,"TEST"]]'
}

@test "what is not C source is refused before anything changes" {
    write_fact
    write_file folder/a.js <<<'function f(a) {}'
    iconv -t UTF-16 fact.c >wide.c
    commit
    for refusal in 'missing.c:cannot read' 'folder:not a file' 'folder/a.js:not C' wide.c:UTF-16; do
        run_status 2 perf mark fact.c "${refusal%:*}"
        assert_stderr "${refusal%:*}" "${refusal#*:}"
    done
    assert_clean
}

@test "a job marks its checkout only, and a kept build compiles only what has changed" {
    write_fact src/fact.c
    write_file src/other.c <<<'void other(void) {}'
    printf 'fact: src/fact.o src/other.o\n\tcc $^ -o $@\n%%.o: %%.c\n\tcc -c $< -o $@\n\t%s\n' \
        "echo \$< >>$TMPDIR/compiled" >Makefile
    write_job make ./fact '"src/**/*.c"'
    echo 'keep: .' >>.perf/config.yml
    commit
    run_ok perf collect
    # Two checkouts take turns, so the third commit is the first to find a build.
    commit
    run_ok perf collect
    rm "$TMPDIR/compiled"
    commit_file src/other.c 'void another(void) {}'
    run_ok perf collect
    assert_calls '[["fact",10],["main",1]]'
    assert_equal "$(xargs <"$TMPDIR/compiled")" src/other.c
    run_ok perf collect --in-place --force
    assert_clean
}

@test "a job lists what it skipped only when the file is new or has changed" {
    write_fact
    write_file odd.c <<<'inline int odd(void) { return 1; }'
    write_job "cc fact.c -o fact" ./fact '"*.c"'
    commit
    run_ok perf collect
    assert_stderr "odd.c:1: skipped odd"
    commit_file note text
    run_ok perf collect
    refute_contains "$stderr" skipped
    commit_file odd.c 'inline int odder(void) { return 1; }'
    run_ok perf collect
    assert_stderr "odd.c:1: skipped odder"
}

@test "a job without a build is marked too, since its command may compile" {
    write_fact src/fact.c
    write_job "" "cc src/fact.c -o fact && ./fact" fact.c
    commit
    run_ok perf collect --in-place
    assert_calls '[["fact",10],["main",1]]'
    assert_clean
}

@test "a glob that matches nothing fails the job until it is put right" {
    write_fact
    write_job "cc fact.c -o fact" ./fact 'fact.c, "lib/*.c"'
    commit
    run_status 2 perf collect
    assert_contains "$output$stderr" "'lib/*.c' matches no C file"
    write_job "cc fact.c -o fact" ./fact fact.c
    run_ok perf collect HEAD
    assert_calls '[["fact",10],["main",1]]'
}

@test "a job never marks through a link that leaves the checkout" {
    write_fact
    write_fact "$TMPDIR/outside/far.c"
    ln -s "$TMPDIR/outside/far.c" far.c
    ln -s "$TMPDIR/outside" folder
    ln -s "$TMPDIR/outside" project
    write_job "cc fact.c -o fact" ./fact '"*.c"'
    commit
    run_ok perf collect

    rm project
    write_fact project/fact.c
    mv .perf/config.yml "$TMPDIR"
    write_file project/.perf/config.yml <"$TMPDIR/config.yml"
    commit
    cd project
    run_status 2 perf collect HEAD~
    assert_contains "$output$stderr" "leaves the checkout"
    refute_contains "$(cat "$TMPDIR/outside/far.c")" PROFILE
}

# bats test_tags=plain-only
# It links a perf of its own, without the sanitizers' flags. To be quick, it compiles only what
# reads the log, and takes the rest from the build under test.
# bats test_tags=plain-only
@test "perf marks its own sources, and profiles itself reading the log of fact(10)" {
    export CCACHE_DISABLE=1 # an empty cache only adds a third to the build
    log_fact
    mv profile.log "$TMPDIR/fact.log"
    new_repo "$BATS_TEST_TMPDIR/self"
    cp -r "$PROJECT_ROOT"/{CMakeLists.txt,cmake,collectors,docs,hooks,include,postprocessors,src,views} .
    local build
    build=$(dirname "$(command -v perf)")
    write_config <<END
build: >-
  cc -D_GNU_SOURCE -I. -Isrc $(pkg-config --cflags libcjson) -o perf src/cli/main.c
  src/formats/profile_log*.c src/profile/call_*.c "$build/libperf_core.a" -liberty -lm
  $(ldd "$build/perf" | awk '$3 ~ /^\// { printf "%s ", $3 }')
jobs:
  self:
    command: ./perf show $TMPDIR/fact.log table -o $TMPDIR/table
    collectors: {macro-log: {}}
END
    mapfile -t sources < <(find src views postprocessors collectors -name '*.c' \
        -not -path '*/runtime/*' -not -path '*/runner/*')
    commit
    run_ok perf mark --json "${sources[@]}"
    assert_json '[.files[].skipped[]]' '[]'
    assert_json '[.files[].functions] | add > 1000'

    run_ok perf collect WORK
    assert_matches "$(cat "$TMPDIR/table")" ' 10 .*fact|fact +10 '
    run_ok perf show WORK --json
    assert_json '.profiles[0].functions | map(select(.name == "main").calls)' '[1]'
    assert_json '.profiles[0].functions | any(.name | test("profile_log|call_log"))'

    run_ok perf mark --undo "${sources[@]}"
    assert_clean
}
