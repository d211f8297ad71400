# What the tests of the complexity collector share: its programs, and queries of its profile.
# shellcheck disable=SC2016 # the variables are jq's

PROGRAMS=$PROJECT_ROOT/tests/programs/complexity

setup_traced() {
    common_setup
    commit
    perf init --no-hook >/dev/null
}

# instrument COMPILER [FLAG...] SOURCE...: builds ./program with hooks, as a user would by hand.
instrument() {
    (cd "$PROGRAMS" &&
        "$@" -g -finstrument-functions -pthread -I"$PROJECT_ROOT/include" -o "$REPO/program")
}

# configure BUILD OPTIONS: commits the programs, and a job that builds ./program and measures it.
configure() {
    cp "$PROGRAMS"/* .
    write_config <<<"
        build: $1 -o program
        jobs: {program: {command: ./program, collectors: {complexity: {$2}}}}"
    commit
}

# trace ARGUMENT...: collects, and leaves the profile in $output.
trace() {
    run_ok perf collect complexity --json "$@"
}

# series NAME [METRIC] and totals NAME print a jq filter.
series() {
    echo "(.profiles[0].series[] | select(.name == \"$1\" and .metric == \"${2-wall}\"))"
}

totals() {
    echo "(.profiles[0].functions[] | select(.name == \"$1\"))"
}

# assert_tally FILTER NAME=NUMBER...: the filter gives exactly these, in any order.
assert_tally() {
    assert_equal "$(json ".profiles[0] | $1" | sort)" "$(printf '%s\n' "${@:2}" | sort)"
}

assert_calls() {
    assert_tally '.functions[] | "\(.name)=\(.calls)"' "$@"
}

assert_samples() {
    assert_tally '.series[] | select(.metric == "wall") | "\(.name)=\(.count)"' "$@"
}

# assert_tree CALLER/CALLEE=CALLS...
assert_tree() {
    assert_tally '.paths as $tree | $tree[] |
        ([recurse($tree[.parent // empty]).name] | reverse | join("/")) + "=\(.calls)"' "$@"
}

# assert_sizes NAME FROM TO: the range of sizes that its samples have.
assert_sizes() {
    assert_json "$(series "$1").models[0] | [.from, .to]" "[$2,$3]"
}
