load helpers

# write_program LENGTH: a table of that many ints, beside symbols that never change.
write_program() {
    write_file app.c <<END
int table[$1] = {1};
char pool[5000];
__thread int local[10] = {2};
static int lookup(int at) { return table[at] + pool[at] + local[at]; }
int main(int count, char **words) { return lookup(count) + !words; }
END
}

# measure FILES: collects the size of files that are already there, and prints the profile.
measure() {
    write_config <<<"jobs: {ship: {collectors: {size: {files: [$1]}}}}"
    commit
    run_ok perf collect --in-place
    local warnings=$stderr
    run_ok perf show --json
    stderr=$warnings
}

# value FILE METRIC and own NAME query what `measure` printed.
value() {
    json ".profiles[0].series[] | select(.name == \"$1\" and .metric == \"$2\") | .median"
}

own() {
    json ".profiles[0].functions[] | select(.name == \"$1\") | .self"
}

# refuses FILES MESSAGE
refuses() {
    write_config <<<"jobs: {ship: {collectors: {size: {files: [$1]}}}}"
    run_status 2 perf collect --in-place --force
    assert_contains "$output$stderr" "$2"
}

@test "the sizes of every kind of ELF file are those of stat and binutils" {
    write_program 100
    cc -g -fPIC -fcommon -ffunction-sections -fdata-sections -c app.c
    cc app.o -o app
    cc -shared -s app.o -o libapp.so
    ar rcs libapp.a app.o
    measure 'app, app.o, "lib*"'
    assert_stderr "libapp.so is stripped"
    for file in app app.o libapp.so libapp.a; do
        read -r text data bss loaded _ < <(size --common "$file" | tail -1)
        assert_equal "$(value "$file" bytes)" "$(stat -c %s "$file")"
        assert_equal "$(value "$file" text) $(value "$file" data)" "$text $data"
        assert_equal "$(value "$file" bss) $(value "$file" loaded)" "$bss $loaded"
        assert_json ".profiles[0].functions[] | select(.name == \"$file\") | .total" \
            $(($(stat -c %s "$file") + bss))
    done
    assert_equal "$(own table) $(own pool) $(own local)" "1600 20000 160"
    assert_equal "$(own .text.main)" ""
    assert_equal "$(value "all files" bytes)" "$(cat app app.o lib* | wc -c)"
    assert_json '[.profiles[0].series[:2][].name] | unique' '["all files"]'
}

@test "symbols are demangled, aliases count once, clones join, and namesakes stay apart" {
    write_file one.cpp <<'END'
namespace geo { template <class T> T grid[50] = {1}; template int grid<int>[50]; }
int whole[10] = {1};
extern int __whole[10] __attribute__((alias("whole")));
int piece[5] __asm__("whole.part.0") = {1};
END
    echo 'static char table[30] __attribute__((used)) = {1};' >left.c
    echo 'static char table[70] __attribute__((used)) = {1};' >right.c
    cc -c one.cpp left.c right.c
    ar rcs all.a one.o left.o right.o
    measure all.a
    assert_equal "$(own 'geo::grid<int>') $(own whole) $(own __whole)" "200 60 "
    assert_equal "$(own 'table [left.c]') $(own 'table [right.c]')" "30 70"
}

@test "check, compare, log and bisect find the symbol and the commit that grew" {
    write_config <<'END'
build: cc app.c -o app
jobs: {ship: {collectors: {size: {files: [app]}}}}
END
    write_program 100 && commit Start
    write_program 3000 && commit Grow
    commit_file note text
    run_status 1 perf check HEAD~2 HEAD~
    assert_output "app loaded" "mostly in table (400 B -> 12.0 kB)"
    run_ok perf check
    run_ok perf bisect HEAD~2 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~)"
    run_ok perf collect HEAD~2
    run_ok perf collect HEAD~
    run_ok perf compare HEAD~ HEAD~2
    assert_output "mostly in table (12.0 kB -> 400 B)"
    run_ok perf log --json
    assert_json '[.commits[1:][].results[] | select(.metric == "loaded").median] | .[0] - .[1]' 11600
    for view in tree treemap flame; do
        run_ok perf show HEAD~ "$view" -o -
        assert_output table .data
        refute_output ">calls<" "calls merged" ">function<"
    done
}

@test "patterns span folders, take variables, and count a linked file once" {
    write_file "out/a b/deep/x.js" <<<12345
    write_file out/y.js <<<12
    write_file out/.hidden/z.js <<<1
    ln -s y.js out/z.js
    ln -s .. out/loop
    # shellcheck disable=SC2016 # perf expands it
    write_config <<<'jobs: {ship: {matrix: {kind: [js]}, collectors: {size: {files: ["out/**/*.$kind"]}}}}'
    commit
    run_ok perf collect
    run_ok perf show --json
    assert_json '[.profiles[0].series[] | [.name, .median]]' \
        '[["all files",9],["out/a b/deep/x.js",6],["out/y.js",3]]'
}

@test "a pattern does not match what an earlier commit's build left behind" {
    write_config <<'END'
build: mkdir -p dist && cp page "dist/$(cksum <page).js"
jobs:
  first: {collectors: {size: {files: [page]}}}
  ship: {collectors: {size: {files: ["dist/*"]}}}
END
    commit_file page 12345
    run_ok perf collect
    commit_file page 12
    run_ok perf collect
    run_ok perf show --job ship --json
    assert_equal "$(value "all files" bytes)" 3
}

@test "it warns of a built-in path and a thin archive, and reads segments without sections" {
    echo 'const char *here = __FILE__; int main(void) { return 0; }' >app.c
    cc -c "$(pwd -P)/app.c"
    ar rcsT thin.a app.o
    cc app.c -o bare
    # Zeroes e_shoff, e_shnum and e_shstrndx.
    dd if=/dev/zero of=bare bs=1 seek=40 count=8 conv=notrunc status=none
    dd if=/dev/zero of=bare bs=1 seek=60 count=4 conv=notrunc status=none
    measure 'app.o, thin.a, bare'
    assert_stderr "app.o holds the path that it was built in" "thin.a is a thin archive"
    refute_contains "$stderr" "bare holds the path"
    local bytes sum=0
    for bytes in $(readelf -lW bare | awk '$1 == "LOAD" {print $6}'); do
        sum=$((sum + bytes))
    done
    assert_equal "$(value bare loaded)" "$sum"
}

@test "without files it measures the command's program, and does not run it" {
    write_script tool <<<'touch ran'
    commit
    run_ok perf collect size -- ./tool
    run_ok perf show --json
    assert_equal "$(value tool bytes)" "$(stat -c %s tool)"
    [[ ! -e ran ]]
    write_config <<<'jobs: {ship: {collectors: [size]}}'
    run_status 2 perf collect
    assert_contains "$output$stderr" "name the files"
}

@test "missing, special and damaged files fail the job and say why" {
    write_program 100
    cc -c app.c
    ar rcs whole.a app.o
    head -c 300 app.o >cut.o
    head -c -40 whole.a >cut.a
    commit
    mkdir out
    mkfifo pipe
    refuses app "there is no file 'app'"
    refuses '"*.so"' "no file matches '*.so'"
    refuses out "write 'out/**'"
    refuses pipe "not a regular file"
    refuses cut.o "cannot measure cut.o: it is an ELF file, but damaged or cut short"
    refuses cut.a "damaged or cut short"
}

@test "--files alone measures them here and now, and leaves the configured jobs alone" {
    write_config <<<'jobs: {ship: {build: touch built, collectors: {size: {files: [built]}}}}'
    commit
    run_ok perf collect
    printf 12345 >untracked
    run_ok perf collect size --files untracked
    run_ok perf show --json
    assert_json '[.profiles[] | [.job, .series[0].name, .series[0].median]]' \
        '[["files","untracked",5],["ship","built",0]]'
    run_status 2 perf collect size HEAD --files untracked
    assert_stderr "add --job"
    run_ok perf collect size --job ship --files .perf/config.yml --force --json
    assert_json '[.profiles[] | [.job, .series[0].name]]' '[["ship",".perf/config.yml"]]'
}

@test "a dry run shows no command for size, which runs none" {
    write_config <<<'jobs: {ship: {command: ./app, collectors: [time, {size: {files: [app]}}]}}'
    commit
    run_ok perf collect --dry-run --json
    assert_json '[.tasks[] | [.collector, .command]]' '[["time","./app"],["size",null]]'
    run_ok perf collect --dry-run
    assert_equal "$(grep -c command <<<"$output")" 1
}

@test "a shell command's program is measured if there is just one" {
    write_file main.c <<<'int main(void) { return 0; }'
    write_config <<<'
build: cc main.c -o app
jobs:
  one: {command: "MODE=1 ./app >/dev/null && ./app again", collectors: size}
  two: {command: "./app | ./other", collectors: size}'
    commit
    run_ok perf collect --job one --json
    assert_json '.profiles[0].series | length > 0'
    run_status 2 perf collect --job two
    assert_contains "$output$stderr" "without one clear program"
}

@test "a variable that 'files' cannot have is named" {
    commit
    # shellcheck disable=SC2016 # the variables are perf's
    local sized='app$size' other='app$other'
    run_status 2 perf collect size --files "$sized" -- true
    assert_stderr "one build serves all sizes"
    run_status 2 perf collect size --files "$other" -- true
    assert_stderr "undefined variable '\$other'"
}
