# What every .bats file shares; begin one with `load helpers`.
#
# Each test starts in $REPO, an empty repository on the branch main, with a HOME and a git
# configuration of its own. A file that needs more defines its own setup, which first calls
# common_setup. `perf` is the first one on PATH, where tests/run puts the build under test.
#
#     @test "log names the commit" {
#         write_config <<<'jobs: {nothing: {command: "true"}}'
#         commit "First"
#         run_ok perf log --json
#         assert_json '.commits[0].subject' First
#     }

# shellcheck disable=SC2154 # bats' `run` sets status, output and stderr
bats_require_minimum_version 1.5.0

PROJECT_ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
# shellcheck source=scripts/lib.bash
source "$PROJECT_ROOT/scripts/lib.bash"

setup() {
    common_setup
}

teardown() {
    common_teardown
}

# To know where a test fails, bats notes the call stack before every command, which costs more than
# most commands do. This has it noted at the failure alone: twice, as bats may drop the last note.
# shellcheck disable=SC2016 # expanded when the trap runs
trace_failures_only() {
    local note='bats_debug_trap "$BASH_SOURCE"'
    [[ ${BATS_TRACE_LEVEL:-0} == 0 && $(trap -p DEBUG) == *"'$note'"* ]] || return 0
    trap - DEBUG
    # shellcheck disable=SC2064
    trap "failed_with=\$?; $note; $note; (exit \$failed_with) || bats_error_trap" ERR
}

common_setup() {
    trace_failures_only
    isolate_git "$BATS_TEST_TMPDIR/home" Test test@example.invalid
    forget_caller
    export TMPDIR=$BATS_TEST_TMPDIR/tmp GIT_CEILING_DIRECTORIES=$BATS_TEST_TMPDIR
    mkdir -p "$TMPDIR"
    REPO=$BATS_TEST_TMPDIR/repo
    new_repo "$REPO"
}

# Leaves no background worker behind, in any repository that the test made.
common_teardown() {
    local folder traces
    traces=$(find "$BATS_TEST_TMPDIR" -name objects -prune \
        -o \( -name queue -o -name worker.lock \) -print -quit) || true
    [[ -n $traces ]] || return 0
    while IFS= read -r -d '' folder; do
        (cd "${folder%/.perf}" && stop_worker) &>/dev/null || true
    done < <(find "$BATS_TEST_TMPDIR" -name .git -prune -o -name .perf -print0 -prune)
}

# new_repo FOLDER: makes an empty repository and enters it.
new_repo() {
    git init -q "$1" && cd "$1" || return
}

# commit [SUBJECT]: commits every file, or nothing. Hooks do not get bats' descriptors, on which
# bats would wait for a background worker.
commit() {
    git add -A && git commit -q --allow-empty -m "${1:-Change}" 3>&- 4>&-
}

# commit_file PATH TEXT [SUBJECT]
commit_file() {
    write_file "$1" <<<"$2" && commit "${3:-Write $1}"
}

# write_file PATH, write_script PATH and write_config take the text from stdin.
write_file() {
    [[ $1 != */* || -d ${1%/*} ]] || mkdir -p "${1%/*}" || return
    cat >"$1"
}

write_script() {
    { echo '#!/bin/sh' && cat; } | write_file "$1" && chmod +x "$1"
}

write_config() {
    write_file .perf/config.yml
}

# listed KIND: the names under a heading of `perf help`.
listed() {
    perf help | sed -n "/^The $1:/,/^\$/s/^  \([a-z-]*\) .*/\1/p"
}

# wait_until COMMAND...: polls for up to a minute.
wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "still false after a minute: $*" || return
        sleep 0.05
    done
}

# fail MESSAGE: fails the test, and shows what the latest `run` printed.
fail() {
    printf '%s\n' "$*" >&2
    [[ -z ${output-} ]] || printf -- '--- output\n%s\n' "$output" >&2
    [[ -z ${stderr-} ]] || printf -- '--- stderr\n%s\n' "$stderr" >&2
    return 1
}

# run_status STATUS COMMAND...: runs it, with stdout in $output and stderr in $stderr.
run_status() {
    run --separate-stderr "${@:2}"
    assert_status "$1"
}

run_ok() {
    run_status 0 "$@"
}

# run_capped MEGABYTES COMMAND...: with that much memory, and 20 s of CPU. ASan reserves terabytes
# of addresses, so there the cap is its own, on resident memory, with room for its bookkeeping.
run_capped() (
    ulimit -t 20
    if ldd "$(command -v perf)" | grep -q libasan; then
        export ASAN_OPTIONS=${ASAN_OPTIONS-}:quarantine_size_mb=16:hard_rss_limit_mb=$((2 * $1))
    else
        ulimit -v $(($1 * 1024))
    fi
    exec timeout 120 "${@:2}"
)

assert_status() {
    [[ $status == "$1" ]] || fail "expected exit status $1, got $status"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# assert_contains TEXT PART..., refute_contains TEXT PART...: parts are plain text.
assert_contains() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || fail "expected '$part' in: $1" || return
    done
}

refute_contains() {
    local part
    for part in "${@:2}"; do
        [[ $1 != *"$part"* ]] || fail "expected no '$part' in: $1" || return
    done
}

# assert_output PART..., refute_output PART..., assert_stderr PART...
assert_output() {
    assert_contains "$output" "$@"
}

refute_output() {
    refute_contains "$output" "$@"
}

assert_stderr() {
    assert_contains "${stderr-}" "$@"
}

# assert_matches TEXT REGEX
assert_matches() {
    [[ $1 =~ $2 ]] || fail "expected a match of /$2/ in: $1"
}

# json FILTER: queries $output. Strings come out bare, and all else on one line, with the keys
# sorted. gojq starts ten times as quickly as jq, and the tests call it thousands of times.
json() {
    gojq -cr "$1" <<<"$output"
}

# assert_json FILTER [EXPECTED]: without EXPECTED, the filter must give true.
assert_json() {
    local actual
    actual=$(json "$1") || fail "cannot query the output with $1" || return
    [[ $actual == "${2-true}" ]] || fail "$1: expected '${2-true}', got '$actual'"
}
