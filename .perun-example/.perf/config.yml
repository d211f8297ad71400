build: make
jobs:
  sort:
    command: bin/$binary $size
    matrix:
      binary: [quick, merge, heap]
      size: {from: 125, to: 8000, times: 2}
    collectors:
      time: {budget: 2s}
