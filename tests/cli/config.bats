#!/usr/bin/env bats
# The config, as perf collect reads it.
# shellcheck disable=SC2016 # the variables are perf's

load helpers

# refuses JOB PART...: a job with this text on line 3 is an error that names that line.
refuses() {
    printf 'jobs:\n  a:\n    %s\n' "$1" | write_config
    run_status 2 perf collect --dry-run WORK
    assert_stderr config.yml:3 "${@:2}"
}

@test "a mistake is named with its line and the nearest right spelling" {
    refuses 'comand: x' comand "'command'"
    refuses '{command: x, command: y}' command
    refuses '{command: x $sise, matrix: {size: [1]}}' sise size
    refuses '{command: x, timeout: soon}' timeout soon
    refuses '{command: x, collectors: [tiem]}' tiem "'time'"
    refuses '{command: x, collectors: {time: {rnus: 1}}}' rnus runs
}

@test "CRLF, a BOM and anchors give the same plan as a plain file" {
    write_config <<<$'jobs:\n  a:\n    command: x $size\n    matrix: {size: [1, 2]}'
    run_ok perf collect --dry-run WORK
    assert_output 'x $size' 1,2
    plain=$output
    printf '\xef\xbb\xbf' | write_config
    printf '%s\r\n' 'x-sizes: &sizes' '  matrix: {size: [1, 2]}' jobs: '  a:' '    <<: *sizes' \
        '    command: x $size' >>.perf/config.yml
    run_ok perf collect --dry-run WORK
    assert_equal "$output" "$plain"
}
