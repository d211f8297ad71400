#!/usr/bin/env bats
# The complexity collector's build: the project's own command, through compiler shims.

# shellcheck disable=SC2016 # the dollar signs are for make and for the config
load helpers

setup() {
    common_setup
    unset CC CXX CFLAGS CXXFLAGS LDFLAGS CPATH
    write_file work.c <<'EOF'
static int step(int x) { return x * 3 + 1; }
int work(int n) { volatile int sum = 0; while (n--) sum = step(sum) % 1000; return sum; }
EOF
    write_file main.c <<'EOF'
int work(int n);
int main(void) { int i; for (i = 0; i < 7; i++) work(500); return 0; }
EOF
    write_makefile
}

# write_makefile [FIRST LINE]
write_makefile() {
    printf '%s\n' "${1-}" 'CFLAGS = -O2 -Wall -Werror' 'app: main.o work.o' \
        $'\t$(CC) -Werror $(LDFLAGS) -o $@ $^' >Makefile
}

# configure BUILD [COLLECTORS] [MORE OF THE JOB]
configure() {
    write_config <<EOF
jobs:
  app:
    build: |
      $1
    command: ./app
    collectors: ${2:-"{complexity: {functions: [work]}}"}
    ${3-}
EOF
    commit
}

assert_counted() {
    run_ok perf collect "$@"
    run_ok perf show --json
    assert_json '[.profiles[].functions[]? | select(.name | test("^work\\b")) | .calls]' '[7]'
}

# assert_builds BUILD [COLLECTORS] [MORE OF THE JOB]
assert_builds() {
    configure "$@"
    assert_counted
}

# hooks_in FILE FUNCTION: how often that function of an object file calls the entry hook.
hooks_in() {
    objdump -dr --disassemble="$2" "$1" | grep -c __cyg_profile_func_enter || true
}

checkouts() {
    find "$REPO/.git" -type d -path '*/checkouts/*' -prune
}

@test "shims: a Makefile that names gcc or clang" {
    write_makefile 'CC = gcc'
    assert_builds make
    write_makefile 'CC = clang'
    assert_builds 'make -B'
}

@test "shims: CMake, with a static library and a compiler's path" {
    write_file CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.18)
project(app C)
add_library(work STATIC work.c)
add_executable(app main.c)
target_link_libraries(app work)
EOF
    assert_builds "cmake -G Ninja -DCMAKE_C_COMPILER=$(command -v gcc) . && ninja"
    commit "Build again where CMake has cached the shim"
    assert_counted
}

@test "shims: Meson, with a shared library" {
    write_file meson.build <<'EOF'
project('app', 'c', default_options: ['werror=true'])
executable('app', 'main.c', link_with: shared_library('work', 'work.c'))
EOF
    assert_builds 'meson setup out && ninja -C out && ln -sf out/app app'
}

@test "shims: programs at a fixed address, and static ones" {
    assert_builds 'gcc -fno-pie -no-pie -o app main.c work.c'
    assert_builds 'gcc -static -o app main.c work.c'
    assert_builds 'clang -Werror -fPIE -static-pie -o app main.c work.c'
}

@test "shims: a library that is opened and closed" {
    write_file main.c <<'EOF'
#include <dlfcn.h>
int main(void)
{
    void *library = dlopen("./work.so", RTLD_NOW);
    int (*work)(int) = (int (*)(int))dlsym(library, "work");
    for (int i = 0; i < 7; i++)
        work(500);
    return dlclose(library);
}
EOF
    assert_builds 'cc -shared -fPIC -Wl,-z,defs -o work.so work.c && cc -o app main.c -ldl'
}

@test "shims: CC as a name, a path, or a command with flags" {
    write_script 'my tools/compile' <<<'exec gcc "$@"'
    write_script tools/compile <<<"exec $(command -v gcc) \"\$@\""
    CC=compile PATH=$PWD/tools:$PATH assert_builds make
    CC="$(command -v clang) -std=c99" assert_builds make
    assert_builds make '' 'env: {CC: tools/compile}'
    assert_builds "make 'CC=$PWD/my tools/compile'"
}

@test "shims: a build command that calls a compiler by its path" {
    write_script tools/compile <<<"exec $(command -v gcc) \"\$@\""
    CC=$PWD/tools/compile assert_builds '$CC -o app main.c work.c'
    assert_builds "test -x $(command -v gcc) && $(command -v gcc) -o app main.c work.c"
}

@test "shims: ccache mixes up no plain and instrumented objects" {
    export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache CCACHE_NOHASHDIR=1
    mkdir "$BATS_TEST_TMPDIR/links"
    ln -s "$(command -v ccache)" "$BATS_TEST_TMPDIR/links/gcc"
    ccache gcc -O2 -Wall -Werror -c -o work.o work.c && rm work.o
    CC='ccache gcc' assert_builds make
    PATH=$BATS_TEST_TMPDIR/links:$PATH assert_builds 'make CC=gcc'
    ccache gcc -O2 -Wall -Werror -c -o work.o work.c
    assert_equal "$(hooks_in work.o work)" 0
}

@test "shims: response files, -x, stripping, assembly, and awkward paths" {
    mv "$REPO" "$BATS_TEST_TMPDIR/a b,c" && cd "$BATS_TEST_TMPDIR/a b,c"
    mv work.c 'the work.txt'
    echo '.section .note.GNU-stack,"",%progbits' >empty.s
    echo 'empty.o -s -Wl,-O1,--strip-all @inner.rsp' >outer.rsp
    echo "-o app main.c -x c 'the work.txt'" >inner.rsp
    assert_builds 'clang -Werror -c empty.s && clang -Werror @outer.rsp'
    assert_builds 'gcc -c empty.s && gcc @outer.rsp'
}

@test "shims: queries are answered as without them" {
    write_script ask <<<'gcc --version; gcc -v 2>&1 | tail -1; clang -Werror -E main.c; gcc -MM main.c; cc 2>&1; true'
    assert_builds './ask >answers && make'
    assert_equal "$(cat "$(checkouts)/answers")" "$(./ask)"
}

@test "shims: clang++ links C++20 strings" {
    write_file work.cc <<'EOF'
#include <string>
int work(int n) { return std::string(n, 'x').size(); }
EOF
    assert_builds 'clang++ -std=c++20 -Werror -o app work.cc -x c++ main.c'
}

@test "shims: gcc leaves out the C functions that cannot be selected" {
    assert_builds 'gcc -c work.c && gcc -o app main.c work.o && g++ -c -o cxx.o work.c'
    assert_equal "$(hooks_in "$(checkouts)/work.o" work)" 1
    assert_equal "$(hooks_in "$(checkouts)/work.o" step)" 0
    assert_equal "$(hooks_in "$(checkouts)/cxx.o" _ZL4stepi)" 1
}

@test "shims: gcc leaves out what is excluded as *text*" {
    assert_builds 'gcc -c work.c main.c && gcc -o app main.o work.o' \
        '{complexity: {functions: ["*"], exclude: ["*te*"]}}'
    assert_equal "$(hooks_in "$(checkouts)/main.o" main)" 1
    assert_equal "$(hooks_in "$(checkouts)/work.o" step)" 0
}

@test "shims: gcc instruments the system's headers only when they are named" {
    write_file main.cc <<'EOF'
#include <utility>
extern "C" int work(int n);
int main() { int a = 1, b = 2; std::swap(a, b); for (int i = 0; i < 7; i++) work(500); }
EOF
    local build='gcc -c work.c && g++ -c main.cc && g++ -o app main.o work.o'
    assert_builds "$build"
    assert_equal "$(objdump -r "$(checkouts)/main.o" | grep -c __cyg_profile_func_enter)" 1
    assert_builds "$build" '{complexity: {functions: [work, "std::swap"]}}'
    assert_json '[.profiles[].functions[] | select(.name | startswith("std::swap")) | .calls]' '[1]'
}

@test "shims: a build that escapes them is an error that says so" {
    write_makefile "CC = $(command -v gcc)"
    configure make
    run_status 2 perf collect
    assert_contains "$output$stderr" -finstrument-functions
}

@test "shims: the time collector measures a plain program" {
    configure make '{complexity: {functions: [work]}, time: {runs: 1}}' \
        'setup: nm app | grep -c __cyg_profile >>$root/hooks || true'
    assert_counted
    assert_matches "$(xargs <hooks)" '^[1-9] 0$'
}

@test "shims: another PATH keeps the checkout" {
    assert_builds make
    PATH=$BATS_TEST_TMPDIR:$PATH assert_counted --force
    assert_equal "$(checkouts | wc -l)" 1
}

@test "shims: --in-place builds a snapshot, and leaves the user's tree alone" {
    configure make
    assert_counted --in-place
    assert_equal "$(git status --porcelain)" ''
    sed -i 's/< 7/< 9/' main.c
    run_ok perf collect --in-place
    assert_equal "$(git status --porcelain)" ' M main.c'
    run_ok perf show WORK --json
    assert_json '.profiles[0].functions[] | select(.name == "work") | .calls' 9
}

@test "headers: every build, setup and run finds them, after the user's own" {
    write_script look <<<'echo "#include <perf_size.h>" | cc -E - >/dev/null && echo "$CPATH" >>"$1"'
    write_config <<'EOF'
jobs:
  look:
    build: ./look $root/seen
    setup: ./look $root/seen
    command: ./look $root/seen
    collectors: {time: {runs: 1, warmup: 0}}
EOF
    commit
    CPATH=/mine run_ok perf collect
    assert_equal "$(grep -c '^/mine:.*/include$' seen)" 3
}
