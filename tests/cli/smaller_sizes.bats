#!/usr/bin/env bats
# The history is of the largest size, but the pairs judge every size.

load helpers

@test "log: a change at a smaller size alone says which" {
    write_script count <<<'echo "cost $(($1 == 100 ? $(cat small) : $1))"'
    echo 100 >small
    write_config <<'END'
jobs:
  count:
    command: ./count $size
    matrix: {size: [100, 200]}
    collectors: {regex: {pattern: 'cost (\d+)', unit: count}}
END
    commit
    commit_file small 150
    perf init --no-hook >/dev/null 2>&1
    run_ok perf collect HEAD~
    run_ok perf collect HEAD
    run_ok perf log
    assert_output "+50% at n = 100"
}
