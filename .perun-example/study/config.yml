# The jobs behind docs/studies.md. The part of a name before its dash is the study.
build: make -f study/Makefile studies
jobs:
  basics-rbtree:
    command: bin/rbtree 16384
    collectors:
      complexity: {functions: [rbtree_insert, rbtree_find], samples: 500}
    postprocessors: [regression]
  basics-insertion:
    command: bin/sort_keys insertion random $size
    matrix:
      size: {from: 32, to: 2048}
    collectors:
      complexity: {functions: [insertion_sort], samples: 160, runs: 5}
  basics-stack:
    command: bin/stack 4096
    collectors:
      complexity: {functions: [stack_search], samples: 200}
    postprocessors: [regression]

  skiplist-unlimited:
    command: bin/last_key $size 32 50
    matrix:
      size: {from: 4, to: 65536}
    collectors:
      complexity: {functions: [search_batch], samples: 450, runs: 3}
  skiplist-3-half:
    command: bin/last_key $size 3 50
    matrix:
      size: {from: 32, to: 2048}
    collectors:
      complexity: {functions: [search_batch], samples: 250, runs: 3}
  skiplist-3-tenth:
    command: bin/last_key $size 3 10
    matrix:
      size: {from: 512, to: 65536}
    collectors:
      complexity: {functions: [search_batch], samples: 250, runs: 3}
  skiplist-13:
    command: bin/last_key $size 13 50
    matrix:
      size: {from: 4, to: 1048576}
    collectors:
      complexity: {functions: [search_batch], samples: 450, runs: 5}
    postprocessors:
      - regression: {method: bisection}

  quicksort-edge:
    command: bin/sort_keys edge $input $size
    matrix:
      input: [sorted, reversed, random]
      size: {from: 16, to: 1024}
    collectors:
      complexity: {functions: [quicksort_edge], samples: 130, runs: 5}
  quicksort-middle:
    command: bin/sort_keys middle $input $size
    matrix:
      input: [sorted, reversed, random]
      size: {from: 16, to: 16384}
    collectors:
      complexity: {functions: [quicksort_middle], samples: 130, runs: 5}

  space-list:
    command: bin/random_keys $size
    matrix: &space_sizes
      size: {from: 125, to: 64000}
    collectors: &space_collectors
      complexity: {functions: [search_batch], samples: 300, runs: 3}
      memory: {stacks: none}
  space-half:
    command: bin/random_keys $size 50
    matrix: *space_sizes
    collectors: *space_collectors
  space-quarter:
    command: bin/random_keys $size 25
    matrix: *space_sizes
    collectors: *space_collectors
