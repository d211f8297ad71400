# For the tests of what `perf collect` chooses to measure.

# quick_job NAME [KEYS]: a line of a config's jobs.
quick_job() {
    echo "  $1: {command: 'true', collectors: {time: {runs: 1, warmup: 0}}, ${2-}}"
}

# assert_planned SUBJECTS ARGUMENT...: the commits that collect would measure, in its order.
assert_planned() {
    output=$(perf collect --dry-run "${@:2}")
    assert_equal "$(awk '/^[^ ]/ && !/skipped/ && !seen[$1]++ { print $1 }' <<<"$output" |
        xargs -r git log --no-walk=unsorted --format=%s | xargs)" "$1"
}
