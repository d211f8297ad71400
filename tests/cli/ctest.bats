#!/usr/bin/env bats
# Jobs from CTest's tests, and what perf init proposes for projects that have tests or benchmarks.

load helpers

JOBS='[.profiles[].job]'

# The build writes CTest's own file, which is far quicker than CMake's search for a compiler.
start() {
    cat >work.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    volatile long total = 0;
    for (long i = 0; i < atol(argv[1]) * atol(getenv("SCALE")); i++)
        total += i;
    return !fopen("fixture", "r");
}
END
    cat >tests.cmake <<'END'
add_test(prepare touch ../data/fixture)
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP data)
add_test(parse_off false)
set_tests_properties(parse_off PROPERTIES DISABLED TRUE)
add_test(other false)
macro(add_work name count)
  add_test(${name} ../work ${count})
  set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY ../data FIXTURES_REQUIRED data
    ENVIRONMENT SCALE=1 ENVIRONMENT_MODIFICATION SCALE=string_append:0)
endmacro()
add_work("parse [a, b]" 1000)
add_work(parse_big 5000)
END
    write_config <<'END'
build: cc -O1 work.c -o work && mkdir build data && cp tests.cmake build/CTestTestfile.cmake
jobs:
  suite:
    ctest: {dir: build, tests: "parse*"}
    collectors: instructions
END
    commit Start
    perf init --no-hook >/dev/null 2>&1
}

change() {
    sed -i "$1" tests.cmake
    commit
}

@test "ctest: each matching test is a job, with its folder, environment and fixture" {
    start
    run_ok perf collect --job 'suite[test=parse_big]' --json
    assert_json "$JOBS" '["suite[test=parse_big]"]'
    assert_json '.profiles[0].series[0].max | . > 250000 and . < 25000000'
    run_ok perf collect --json
    assert_json "[$JOBS, .measured, .skipped]" '[["suite[test=parse [a, b]]","suite[test=parse_big]"],1,1]'
    run_ok perf collect --dry-run
    assert_output stored
    run_ok perf collect --json
    assert_json '[.measured, .skipped]' '[0,2]'
}

@test "ctest: tests may come and go, and one that got slower is found" {
    start
    change 's/"parse .a, b." 1000/parse_new 1000/'
    run_ok perf check HEAD~ HEAD --json
    assert_json '[.jobs[] | [.job, .state]] | sort' '[["suite[test=parse [a, b]]","gone"],["suite[test=parse_new]","new"]]'
    change 's/parse_big 5000/parse_big 9000/'
    commit
    run_status 1 perf check HEAD~3 HEAD --json
    assert_json '[.changes[] | select(.verdict == "regression").job]' '["suite[test=parse_big]"]'
    run_ok perf bisect HEAD~3 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~)"
}

@test "ctest: a wrong folder, and a pattern that matches nothing, are errors" {
    start
    sed -i 's/parse\*/prase*/' .perf/config.yml
    run_status 2 perf check HEAD HEAD
    assert_output "no test in build matches"
    sed -i 's/dir: build/dir: out/' .perf/config.yml
    run_status 2 perf collect
    assert_stderr "cannot list the tests in out"
    echo '    command: ./work' >>.perf/config.yml
    run_status 2 perf collect
    assert_stderr "config.yml:4" "in place of 'command'"
}

@test "init: CMake's tests become a suite, and a benchmark program behind an option a job" {
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(demo NONE)
option(DEMO_TESTS "" OFF)
if(DEMO_TESTS)
  enable_testing()
  add_test(NAME passes COMMAND true)
endif()
END
    commit
    run_ok perf init --no-hook
    assert_contains "$(<.perf/config.yml)" "-DDEMO_TESTS=ON && cmake --build build" 'ctest: {dir: build'
    rm -r .perf
    run_ok perf init --no-hook --build 'cmake -B out && cmake --build out'
    run_ok perf collect time --runs 1 --warmup 0 --json
    assert_json "$JOBS" '["suite[test=passes]"]'
    rm -r .perf
    write_file speed/cases.cc <<<'BENCHMARK_MAIN();'
    write_file speed/CMakeLists.txt <<<'add_executable(${PROJECT_NAME}_speed EXCLUDE_FROM_ALL cases.cc)'
    cat >>CMakeLists.txt <<'END'
option(DEMO_BUILD_BENCHMARKS "" OFF)
if(DEMO_BUILD_BENCHMARKS)
  set(CMAKE_CXX_COMPILER_WORKS ON)
  enable_language(CXX)
  add_subdirectory(speed)
endif()
END
    commit
    run_ok perf init --no-hook
    assert_contains "$(<.perf/config.yml)" "-DDEMO_BUILD_BENCHMARKS=ON && cmake --build build --target demo_speed" \
        "command: build/speed/demo_speed" "collectors: benchmarks"
    rm -r .perf
    run_ok perf init --no-hook --build 'cmake -B out && cmake --build out'
    assert_contains "$(<.perf/config.yml)" "command: out/speed/demo_speed" \
        "cmake --build out && cmake -DDEMO_BUILD_BENCHMARKS=ON out && cmake --build out --target demo_speed"
    assert_equal "$(git status --porcelain --ignored -- . ':!.perf')" ""
}

@test "init: a Makefile's Catch2 program is found by a dry run" {
    printf 'TEST_CASE("a") {\n  BENCHMARK("b") {};\n}\n' >timing.cpp
    printf 'all:\nbench: run-me\nrun-me: timing.o\n\tc++ timing.o -o run-me\n' >Makefile
    commit
    run_ok perf init --no-hook
    assert_contains "$(<.perf/config.yml)" "build: make run-me" "command: ./run-me" "collectors: benchmarks"
    rm -r .perf
    run_ok perf init --no-hook --build 'make -j2'
    assert_contains "$(<.perf/config.yml)" "build: (make -j2) && make run-me"
}
