#!/usr/bin/env bats
# Inputs that are lists of parts.

load helpers

@test "input: a pattern is written at each size, for stdin and for \$input" {
    commit_file head '<'
    write_config <<'EOF'
jobs:
  a:
    command: cmp - $input && cat $input >$root/.git/got-$size
    input: [{file: head}, {repeat: "$i,"}, {repeat-file: head}, "\0$size"]
    matrix: {size: [1, 3]}
    collectors: {time: {runs: 1, warmup: 0}}
EOF
    run_ok perf collect
    cmp .git/got-1 <(cat head && printf '0,' && cat head && printf '\0001')
    cmp .git/got-3 <(cat head && printf '0,1,2,' && cat head head head && printf '\0003')
}

@test "input: \$input is the path of a file too, unless the job has such a variable" {
    commit_file data one
    write_config <<'EOF'
jobs:
  file: {command: 'echo $input >$root/.git/file', input: data}
  own: {command: 'echo $input >$root/.git/own', input: data, env: {input: mine}}
EOF
    run_ok perf collect --runs 1
    assert_equal "$(cat .git/file .git/own)" $'data\nmine'
}

@test "input: a pattern whose files make it too long fails before it is written" {
    commit_file data "$(seq 1000)"
    write_config <<<'jobs: {a: {command: cat, input: [{repeat-file: data}], matrix: {size: 1e9}}}'
    run perf collect
    assert_output 'over the limit of 1 GiB'
}
