#!/usr/bin/env bats
# Instructions counted by the compiler's output: in every kind of program, and against valgrind.
# shellcheck disable=SC2016 # the variables are perf's

load helpers

PROGRAMS=$PROJECT_ROOT/tests/programs/counts

setup() {
    [[ $(uname -m) == x86_64 ]] || skip "the counters need x86-64"
    common_setup
    cp "$PROGRAMS"/* .
}

# configure BUILD COMMAND [JOB'S KEYS]
configure() {
    printf 'build: %s\njobs:\n  it: {command: "%s", collectors: [instructions], %s}\n' "$1" "$2" "${3-}" |
        write_config
    commit
}

count() {
    run_ok perf collect --json
    assert_json '.profiles[0].method' compiler
}

# self_of NAME: the function's own count in each profile.
self_of() {
    json "[.profiles[].functions[] | select(.name == \"$1\") | .self]"
}

# cost_at FILE MARK: of the line that ends in that comment.
cost_at() {
    local line
    line=$(grep -nE "(//|/\*) (NOLINT )?$2\b" "$1" | cut -d: -f1)
    json "[.profiles[0].lines[] | select(.file == \"$1\" and .line == $line) | .cost] | add"
}

# assert_spins BUILD SCENE=TIMES...: each scene has spin's count so many times, exactly.
assert_spins() {
    local scenes=(once=1 "${@:2}") scene
    configure "$1" './scenes $scene' "matrix: {scene: [$(IFS=, && echo "${scenes[*]%=*}")]}"
    count
    local once
    once=$(self_of spin | jq '.[0]')
    ((once > 2000000))
    for scene in "${scenes[@]}"; do
        assert_json ".profiles[] | select(.job == \"it[scene=${scene%=*}]\") |
            [.job, (.functions[] | select(.name == \"spin\") | .self), .warnings]" \
            "[\"it[scene=${scene%=*}]\",$((${scene#*=} * once)),[]]"
    done
}

@test "threads, children, an exec, signals and longjmp are each counted exactly once" {
    assert_spins 'cc -O2 -pthread scenes.c -o scenes' threads=4 succession=100 c11=2 forks=3 execs=2 jumps=2
    assert_json 'all(.profiles[]; .series[0].median == ([.lines[].cost] | add))'
}

@test "threads and children of a static program are counted exactly" {
    assert_spins 'cc -O2 -static -pthread scenes.c -o scenes 2>/dev/null' threads=4 c11=2 forks=3
}

@test "a library that is opened, closed and opened again is counted, with its threads" {
    sed 's/^int main.*/void plugin_run(void) { threads(); }\n&/' scenes.c >plugin.c
    assert_spins 'cc -O2 -pthread scenes.c -o scenes && cc -O2 -shared -fPIC plugin.c -o plugin.so' plugin=8
}

@test "threads are counted apart even where the program itself was not rebuilt" {
    cc -O2 -pthread -I"$PROJECT_ROOT/include" scenes.c -o ../host
    sed 's/^int main.*/void plugin_run(void) { threads(); }\n&/' scenes.c >plugin.c
    configure 'cc -O2 -shared -fPIC plugin.c -o plugin.so' '$root/../host plugin'
    count
    assert_json '.profiles[0] | [(.functions[] | select(.name == "spin") | .calls, .self % 8), .warnings]' '[8,0,[]]'
}

@test "too many threads at once are told of" {
    configure 'cc -O2 -pthread scenes.c -o scenes' './scenes crowd'
    count
    assert_json '.profiles[0].warnings | any(contains("more than 63 threads"))'
}

@test "a crash and a timeout keep the counts so far" {
    configure 'cc -O2 -pthread scenes.c -o scenes' './scenes $scene' 'timeout: 1s, matrix: {scene: [once, crash, hang]}'
    run_status 2 perf collect --json
    assert_json '[.profiles[].outcome]' '["ok","signal","timeout"]'
    assert_equal "$(self_of spin | jq -c '[length, (unique | length)]')" '[3,1]'
    assert_json '[.profiles[1:][].series[].metric]' '["unfinished","unfinished"]'
}

@test "a region has its own series, and its macros make no code elsewhere" {
    configure 'cc -O2 -pthread scenes.c -o scenes' './scenes regions'
    count
    assert_json "[.profiles[0].series[] | select(.metric == \"instructions\") |
        [.name, (.median / $(self_of spin)[0] * 7 | round)]]" '[["it",7],["inner",2],["left open",0],["outer",5]]'
    cc -O2 -I"$PROJECT_ROOT/include" -S scenes.c -o with.s
    sed -i '/PERF_REGION/s/.*//' scenes.c
    cc -O2 -I"$PROJECT_ROOT/include" -S scenes.c -o without.s
    cmp with.s without.s
}

@test "a count that does not repeat is noisy, and one that does is exact" {
    configure 'cc -O2 -pthread scenes.c -o scenes' './scenes $scene' 'matrix: {scene: [once, restless]}'
    count
    assert_json '[.profiles[].series[0].noise]' '["none","timing"]'
    assert_json '.profiles[1].warnings | any(contains("from run to run"))'
}

@test "time in code that is not counted is told of" {
    configure 'cc -O2 -pthread scenes.c -o scenes' './scenes elsewhere'
    count
    assert_json '.profiles[0].warnings | any(contains("of the CPU time is in code that is not counted"))'
}

# Without padding between blocks, which we leave out, valgrind must agree to the last instruction.
@test "each function's count is valgrind's, and the output is the plain build's" {
    local compiler flags ours theirs
    for flags in 'gcc -O0' 'gcc -O2 -fPIC' 'gcc -O3 -fcf-protection' 'gcc -Os -masm=intel -pipe' \
        'clang -O0' 'clang -O2 -fPIC' 'clang -Os -fcf-protection' 'clang -O3 -masm=intel'; do
        compiler="$flags -falign-loops=1"
        [[ $flags == clang* ]] || compiler+=' -falign-jumps=1'
        $compiler shapes.c -o ../plain
        valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file=../counts ../plain >expected 2>/dev/null
        theirs=$(awk '/^fn=/ { name = substr($0, 4); sub(/\..*/, "", name) }
            /^[0-9]/ && name ~ /^shape_/ { sum[name] += $2 } END { for (name in sum) print name, sum[name] }' ../counts | sort)
        configure "$compiler shapes.c -o shapes" './shapes | cmp - expected'
        count
        ours=$(json '.profiles[0].functions[] | select(.name | startswith("shape_")) | "\(.name) \(.self)"' | sort)
        # The linker shortens the position-independent way to a thread's variables.
        [[ $flags != *PIC ]] || { ours=${ours/three_ways [0-9]???/} && theirs=${theirs/three_ways [0-9]???/}; }
        assert_equal "$flags $(wc -l <<<"$ours") $ours" "$flags 9 $theirs"
    done
}

@test "the flags that are added change none of the compiler's instructions" {
    configure 'cc shapes.c -o shapes' ./shapes
    count
    local shims compiler
    shims=$(echo "$PWD"/.git/perf/tools/shims-*)
    cp "$PROJECT_ROOT/src/util/options.c" .
    for compiler in gcc clang; do
        set -- "$compiler" -O2 -D_GNU_SOURCE -I"$PROJECT_ROOT/src" -S options.c -o -
        diff <("$@" | grep -P '^\t[a-z]' | sed 's/\s*#.*//; s/\.L\w*//') \
            <(PATH=$shims:$PATH "$@" | grep -P '^\t[a-z]' | sed 's/\s*#.*//; s/\.L\w*//')
    done
    write_file name.c <<<'const char name[] = __FILE__;'
    PATH=$shims:$PATH gcc -ffile-prefix-map="$PWD"=/mapped -S "$PWD/name.c" -o - | grep -q 'string.*"/mapped/name.c"'
    clang -target bpf -c name.c -o plain.o
    PATH=$shims:$PATH clang -target bpf -c name.c
    cmp plain.o name.o
}

@test "assembly passes through whole, and is reported" {
    printf '.globl from_file\nfrom_file: ret\n.section .note.GNU-stack,"",@progbits\n' >by_hand.S
    local compiler
    for compiler in gcc clang 'clang -flto'; do
        configure "$compiler -O2 assembly.c by_hand.S -o program" ./program
        count
        assert_json '.profiles[0].warnings | map(select(startswith("inline")) | [scan("assembly.c:[0-9]+")] | length)' '[2]'
        assert_json '.profiles[0].warnings | any(endswith("not counted: by_hand.S"))'
    done
}

@test "what is inlined from a system header belongs to the project's line" {
    local compiler
    for compiler in g++ clang++; do
        configure "$compiler -O2 -pthread containers.cpp -o program" './program 20000'
        count
        (($(cost_at containers.cpp sorts) > 20000 * 14 * 5))
        # Each erase moves the rest: 40 kB on average, at an eighth of an instruction a byte.
        assert_equal "$(($(cost_at containers.cpp erases) / 1000000))" 100
        assert_json '.profiles[0] | ([.lines[] | select(.file | startswith("/")) | .cost] | add // 0) < .series[0].median / 1000'
    done
}

@test "a call of libc costs its line by the bytes that it goes through, on any processor" {
    local flags mark
    for flags in 'gcc -O2 -fno-builtin -fno-plt' 'clang -Os -fno-builtin'; do
        configure "$flags library.c -o program" './program 800000'
        count
        for mark in memset=1 memmove=1 strlen=1 tail=1 strcmp=1 memcmp=1 early=0 strchr=1 found=0 sscanf=1 \
            strncat=1 wcslen=1 wcschr=1 regexec=1 atoi=48 snprintf=64 realloc=0 calloc=0 fread=1 ended=0 branch=1; do
            assert_equal "$flags ${mark%=*}=$(($(cost_at library.c "${mark%=*}") / 100000))" "$flags $mark"
        done
    done
    local total
    total=$(json '.profiles[0].series[0].median')
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-AVX512F,-AVX512VL run_ok perf collect --force --json
    assert_json '.profiles[0].series[0].median' "$total"
}

@test "a member of std::string costs its line by the characters that it goes through" {
    local mark
    configure 'g++ -O0 strings.cpp -o program' ./program
    count
    for mark in copy=1 substr=1 short=0 compare=1 part=0 find=1 starts=320 rfind=48 last=0 first_of=160 \
        not_of=160 past=0 empty=0 erase=1 insert=1 same=0 iterator=1 cut=0; do
        assert_equal "${mark%=*}=$(($(cost_at strings.cpp "${mark%=*}") / 125000))" "$mark"
    done
}

@test "link-time optimisation, dropped sections, stripping and other linkers lose nothing" {
    write_file work.c <<<'int work(int n) { volatile int i = 0; while (i < n) i++; return i; } int unused(void) { return 1; }'
    write_file main.c <<<'int work(int); int main(void) { return work(100000) != 100000; }'
    local compiler
    for compiler in 'gcc -flto' 'clang -flto -Werror' 'clang -flto=thin' 'gcc -ffunction-sections -Wl,--gc-sections -s -gz' \
        'gcc -no-pie -fuse-ld=gold -g0' 'gcc -g -gsplit-dwarf -fdebug-prefix-map=$PWD=/usr/src/app'; do
        configure "$compiler -O2 -c main.c work.c && gcc-ar rcs work.a work.o && $compiler -O2 main.o work.a -o main && strip main" ./main
        [[ $compiler != clang* ]] || sed -i 's/gcc-ar rcs work.a work.o/true/; s/work.a/work.o/' .perf/config.yml
        count
        assert_json "[\"$compiler\", (.profiles[0].lines[0] | .file, .function, .cost > 400000)]" "[\"$compiler\",\"work.c\",\"work\",true]"
    done
}

@test "CMake and Meson build libraries with counters, in a subfolder, and ccache still hits" {
    mkdir -p app common
    write_file common/work.c <<<'int work(int n) { volatile int i = 0; while (i < n) i++; return i; }'
    cd app
    write_file main.c <<<'int work(int); int main(void) { return work(100000) != 100000; }'
    write_file CMakeLists.txt <<<$'project(p C)\nadd_library(work SHARED ../common/work.c)\nadd_executable(main main.c)\ntarget_link_libraries(main work)'
    write_file meson.build <<<$'project(\'p\', \'c\')\nexecutable(\'main\', \'main.c\', link_with: static_library(\'work\', \'../common/work.c\'))'
    local build
    for build in 'cmake -S . -B out -DCMAKE_C_FLAGS=-ffile-prefix-map=$PWD=. && CCACHE_DISABLE=1 cmake --build out' 'meson setup out && ninja -C out'; do
        configure "$build" out/main
        count
        assert_json '[.profiles[0].lines[].file] | unique' '["../common/work.c","main.c"]'
    done
    ccache --zero-stats
    run_ok perf collect --force
    assert_equal "$(ccache --print-stats | awk '/^cache_miss/ { print $2 }')" 0
    (($(ccache --print-stats | awk '/^preprocessed_cache_hit/ { print $2 }') >= 2))
}

@test "auto turns to valgrind where the shims do not reach, and the compiler source says so" {
    export PERF_TEST_SOFTWARE_EVENT=9 # a counter that stays at zero
    write_file Makefile <<<$'main:\n\t'"$(command -v gcc) shapes.c -o main"
    configure make ./main
    run_ok perf collect --json
    assert_json '[.profiles[].method]' '["valgrind"]'
    run_ok perf collect --json
    assert_json '[.measured, .skipped, .profiles[].method]' '[0,1,"valgrind"]'
    run_status 2 perf collect instructions --source compiler
    assert_stderr "ran no code that the build compiled with counters"
    run_status 2 perf collect instructions --source compiler -- true
    assert_stderr "needs a job with a build"
}

@test "a NUL in one of clang's comments does not keep a file from being counted" {
    write_file main.c <<'E'
__attribute__((noinline)) double half(double x) { return x / 2; }
int main(int count, char **words) {
    double sum = 0;
    for (int i = 0; i < 1000 * count; i++) sum += half(i);
    return sum < 0;
}
E
    clang -O2 -gdwarf-4 -fverbose-asm -S main.c -o - | grep -aqP '# \x00' || skip "this clang writes none"
    configure 'clang -O2 main.c -o main' ./main
    count
    assert_json '.profiles[0].warnings' '[]'
}

@test "init gives counts beside time to a project with a build, and to no other" {
    write_file main.c <<<'int main(void) { return 0; }'
    commit
    run_ok perf init --no-hook -- true
    refute_contains "$(cat .perf/config.yml)" instructions
    rm .perf/config.yml
    run_ok perf init --no-hook --build 'cc main.c -o main' -- ./main
    run_ok perf collect --runs 2 --json
    assert_json '[.profiles[] | [.collector, .method]]' '[["time",null],["instructions","compiler"]]'
}

@test "valgrind's counts are not compared between processors, and the compiler's are" {
    command -v valgrind >/dev/null || skip "valgrind is not installed"
    write_file main.c <<<'int main(void) { return 0; }'
    write_config <<'E'
build: cc main.c -o main
jobs:
  compiler: {command: ./main, collectors: instructions}
  valgrind: {command: ./main, collectors: {instructions: {source: valgrind}}}
E
    commit
    run_ok perf collect
    run_ok perf export -o "$TMPDIR/first.json"
    commit_file README Words
    sed 's/processor\(=\|": *"\)/&other/' "$TMPDIR/first.json" >"$TMPDIR/second.json"
    run_ok perf import --rev HEAD "$TMPDIR/second.json"
    run --separate-stderr perf check --stored
    assert_output "valgrind instructions: not compared" "the processor"
    refute_output "compiler instructions: not compared"
}
