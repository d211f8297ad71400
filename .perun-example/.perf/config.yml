build: make
jobs:
  sort:
    command: bin/$binary $size
    matrix:
      binary: [quick, merge, heap]
      size: {from: 125, to: 4000, times: 2}
    collectors:
      time: {budget: 1s}
      instructions:

  # Quick on this letter, and on any like it. perf hunt finds the input on which it is not.
  fill:
    build: make bin/fill
    command: bin/fill
    input: parser/letter.txt
    hook: false

  # The size is the job's, and the source knows nothing of perf. Counts make the class certain.
  list:
    build: make bin/list
    command: bin/list $size
    matrix:
      size: {from: 64, to: 2048, times: 2}
    collectors:
      complexity: {functions: [list_find], clock: instructions}
    hook: false

  # Each call states its size with PERF_SIZE.
  stack:
    build: make bin/stack
    command: bin/stack 4096
    collectors:
      complexity: {functions: [stack_push, stack_search]}
    postprocessors: [regression]
    hook: false
  rbtree:
    build: make bin/rbtree
    command: bin/rbtree 16384
    collectors:
      complexity: {functions: [rbtree_insert, rbtree_find]}
    postprocessors: [regression]
    hook: false

  # Each call has the size of a watched object.
  skiplist:
    build: make bin/skiplist
    command: bin/skiplist 4096 32 50
    collectors:
      complexity: {functions: [skiplist_insert, skiplist_contains]}
    postprocessors: [regression]
    hook: false
  flatset:
    build: make bin/flatset
    command: bin/flatset 32768
    collectors:
      complexity: {functions: [example::FlatSet::insert, example::FlatSet::contains]}
    postprocessors: [regression]
    hook: false

  # Recursive-parallel C: linear work and logarithmic span, while the rod fits the cache.
  heat:
    build: make bin/heat
    command: bin/heat $size 100 2 512
    matrix:
      size: {from: 512, to: 16384, times: 2}
    collectors:
      parallel: {runs: 5}
    postprocessors: [regression, simulate]
    hook: false

  # Plain OpenMP. Its merges are serial, so the work is n log n and the span linear.
  mergesort:
    build: make bin/mergesort
    command: bin/mergesort $size
    matrix:
      size: {from: 8192, to: 262144, times: 2}
    collectors:
      parallel: {runs: 5}
    postprocessors: [regression, simulate]
    hook: false
