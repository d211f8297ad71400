# perf tracks itself: run `perf init` in a clone, or `perf collect HEAD~10..HEAD`.
build: cmake -S . -B build && cmake --build build --target perf --parallel 2
jobs:
  start-up:
    command: build/perf --version
    collectors:
      time: {budget: 1s}
  help:
    command: build/perf help
    collectors:
      time: {budget: 1s}
  functions:
    command: build/perf help
    hook: false
    collectors: [complexity]
