#!/usr/bin/env bats
# Installations and packages, all from one build, which is gone with its sources before any test.
# shellcheck disable=SC2030,SC2031 # each test has a PATH of its own

load ../cli/helpers

export WORK=$BATS_FILE_TMPDIR
export MOVED="$WORK/moved prefix" ROOT=$WORK/root

# Commits the working tree, with its uncommitted and new files, to a repository of its own.
publish_sources() {
    git init -q "$1"
    (cd "$PROJECT_ROOT" && git -c safe.directory='*' ls-files -z -co --exclude-standard |
        tar -c --null --ignore-failed-read -T -) | tar -x -C "$1"
    (cd "$1" && git add -Af && commit Sources)
}

setup_file() {
    isolate_git "$WORK/home" Test test@example.invalid
    forget_caller
    unset DESTDIR
    cd "$WORK" || return
    publish_sources origin
    git clone -q "file://$WORK/origin" sources
    cmake -S sources -B build -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O0 -DCMAKE_INSTALL_LIBDIR=lib
    cmake --build build

    write_script taken/bin/perf <<<'echo another'
    cmake --install build --prefix "$WORK/taken"
    DESTDIR=$WORK/staged cmake --install build --prefix /usr/
    cmake --install build --prefix first
    cmake --install build --prefix "$WORK/first"
    diff <(sort build/install_manifest.txt) <(find "$WORK/first" ! -type d | sort) >manifest.diff || true
    mv first "$MOVED"

    cpack --config build/CPackConfig.cmake -B packages
    if has_deb; then dpkg-deb -x packages/*.deb "$ROOT"; else cp -a staged "$ROOT"; fi
    mkdir tarball && tar -xf packages/*.tar.gz -C tarball --strip-components=1
    rm -rf origin sources build
}

setup() {
    common_setup
    PATH=/usr/bin:/bin
    cp "$BATS_TEST_DIRNAME/program.c" .
}

teardown() {
    PATH=$MOVED/bin:$PATH common_teardown
}

has_deb() {
    compgen -G "$WORK/packages/*.deb" >/dev/null
}

need_linux_perf() {
    dpkg-query -L linux-perf &>/dev/null || skip "linux-perf is not installed"
}

collect_with_every_collector() {
    write_config <<'END'
build: cc -g program.c -o program
jobs:
  all:
    command: ./program
    collectors:
      time: {runs: 2, warmup: 0}
      complexity: {functions: [fill]}
      macro-log: {}
      instructions: {}
      size: {files: [program]}
      memory: {}
      regex: {pattern: ['1 (\d+ ns)']}
      import: {}
      parallel: {runs: 1}
  sampled:
    command: sh -c 'yes | head -n 50000000'
    collectors: {sample: {runs: 1}}
  micro:
    build: c++ -O1 google.cpp work.cpp -lbenchmark -pthread -o bench
    command: ./bench --benchmark_filter=plain
    collectors: {benchmarks: {budget: 1ms}}
END
    cp "$PROJECT_ROOT"/tests/programs/benchmarks/{google.cpp,work.*} .
    commit First
    run_ok "$1" collect
    run_ok "$1" show --json
    assert_equal "$(json '.profiles[] | select(.series | length > 0) | .collector' | sort -u)" \
        "$(sed -n 's/^PLUGIN(collector, \(.*\))/\1/p' "$PROJECT_ROOT/src/cli/collectors.def" | tr _ - | sort)"
}

# assert_commit_is_measured PROGRAM
assert_commit_is_measured() {
    commit_file note "$((++notes))"
    run_ok "$1" status --wait
    run_ok "$1" show --json
    assert_json '[.profiles[].collector]' '["time"]'
}

@test "install: from a clone, and moved, every collector works" {
    collect_with_every_collector "$MOVED/bin/perf"
}

@test "install: from the .deb, every collector works" {
    has_deb || skip "dpkg-dev is not installed"
    collect_with_every_collector "$ROOT/usr/bin/perf-history"
}

@test "install: the .deb depends on git and on each library that it loads, in versions that are here" {
    has_deb || skip "dpkg-dev is not installed"
    local depends library package count=0
    depends=", $(dpkg-deb -f "$WORK"/packages/*.deb Depends | sed 's/ ([^)]*)//g'),"
    assert_contains "$depends" ", git,"
    for library in $(find "$ROOT" -type f -exec objdump -p {} + 2>/dev/null | awk '$1 == "NEEDED" { print $2 }' | sort -u); do
        package=$(grep -l "/$library\$" /var/lib/dpkg/info/*:"$(dpkg --print-architecture)".list)
        package=${package##*/}
        assert_contains "$depends" ", ${package%:*},"
        count=$((count + 1))
    done
    ((count > 5))
    run_ok dpkg-checkbuilddeps -I -d "$(dpkg-deb -f "$WORK"/packages/*.deb Depends)" /dev/null
}

@test "install: the tarball and DESTDIR hold a working program, and leave bin/perf free" {
    for prefix in "$WORK/tarball" "$WORK/staged/usr" "$ROOT/usr"; do
        [[ ! -e $prefix/bin/perf && ! -L $prefix/bin/perf ]]
        [[ -s $prefix/share/licenses/perf-history/MIT.txt && -s $prefix/share/licenses/perf-history/GPL-3.0.txt ]]
        run_ok "$prefix/lib/perf-history/bin/perf" --version
        assert_output perf-history
    done
}

@test "install: a command's link has a manual page" {
    assert_contains "$(zcat "$ROOT/usr/share/man/man1/perf-log.1.gz")" .TH
    assert_contains "$(cat "$MOVED/share/man/man1/perf-log.1")" .TH
    [[ ! -L $MOVED/share/man/man1/perf-check.1 ]]
}

@test "install: the manifest lists every file, and another program's perf is kept" {
    assert_equal "$(cat "$WORK/manifest.diff")" ""
    assert_equal "$("$WORK/taken/bin/perf")" another
}

@test "install: no file or command has a name of Linux perf's" {
    need_linux_perf
    for root in "$ROOT" "$WORK/staged"; do
        assert_equal "$(comm -12 <(find "$root" ! -type d -printf '/%P\n' | sed 's/\.gz$//' | sort) \
            <(dpkg-query -L linux-perf | sed 's/\.gz$//' | sort))" ""
    done
    for name in $(/usr/bin/perf --list-cmds); do
        [[ $name == check || ! -e $ROOT/usr/bin/perf-$name ]] || fail "perf-$name is installed"
    done
}

@test "install: both programs' commands, and the hooks, work in either order of PATH" {
    need_linux_perf
    write_config <<<'jobs: {job: {command: "true", collectors: {time: {runs: 1, warmup: 0}}}}'
    for PATH in "$MOVED/bin:/usr/bin:/bin" "/usr/bin:/bin:$MOVED/bin"; do
        run_ok perf init
        assert_commit_is_measured perf
        run_ok perf log --json
        assert_json '.commits[0].subject' "Write note"
        run_status 2 perf log --no-such-option
        run_ok perf version
        assert_equal "$output" "$(/usr/bin/perf version)"
    done
    run_status 2 timeout 10 perf-check feature nothing
}

@test "install: the hooks find the program after an upgrade, and after a move" {
    write_config <<<'jobs: {job: {command: "true", collectors: {time: {runs: 1, warmup: 0}}}}'
    cp -a "$MOVED" "$TMPDIR/old"
    run_ok "$TMPDIR/old/bin/perf" init
    rm -r "$TMPDIR/old" && cp -a "$WORK/tarball" "$TMPDIR/old"
    assert_commit_is_measured "$TMPDIR/old/bin/perf-history"
    mv "$TMPDIR/old" "$TMPDIR/new"
    PATH=$PATH:$TMPDIR/new/bin
    assert_commit_is_measured perf-history
}

@test "install: pkg-config finds the headers" {
    export PKG_CONFIG_PATH=$ROOT/usr/share/pkgconfig
    pkg-config --cflags --libs 'perf-history >= 0.1' | xargs cc program.c -o program
    run_ok ./program
    assert_output BenchmarkFill
    run_ok "$(pkg-config --variable=program perf-history)" --version
}

@test "install: find_package finds the headers and the program" {
    write_file CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(consumer C)
find_package(perf-history 0.1 REQUIRED)
add_executable(program program.c)
target_link_libraries(program PRIVATE perf-history::headers)
add_custom_target(version ALL COMMAND perf-history::perf --version)
END
    run_ok cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$MOVED"
    run_ok cmake --build build
    assert_output "(perf-history)"
    run_ok build/program
    assert_output BenchmarkFill
}
