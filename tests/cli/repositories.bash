# What the tests of unusual repositories share. The job notes the text of the file `value` in
# $SEEN, which shows what was checked out.
# shellcheck disable=SC2016 # the variables are the config's

setup() {
    common_setup
    export SEEN=$BATS_TEST_TMPDIR/seen
    git config --global protocol.file.allow always
    touch "$SEEN"
}

# configure [FILES [BUILD]]: the job notes these files instead.
configure() {
    write_config <<END
build: ${2:-"'true'"}
jobs:
  note:
    command: cat ${1:-value} >>\$SEEN
    collectors: {time: {runs: 1, warmup: 0}}
    pairs: false
    check: {threshold: 100000%, memory-threshold: 100000%}
END
}

# Three commits, in which `value` is 1, 2 and 3.
make_history() {
    configure "$@"
    for value in 1 2 3; do commit_file value "$value"; done
}

# hooked GIT-ARGUMENTS: runs git where a hook may start the worker, and waits for that.
hooked() {
    git "$@" 3>&- 4>&-
    run_ok perf status --wait
}

commit_value() {
    echo "$1" >value
    hooked commit -q -m "Value $1" value
}

# assert_seen TEXT: what the job has noted since the last call.
assert_seen() {
    assert_equal "$(xargs <"$SEEN")" "$1"
    : >"$SEEN"
}

# assert_measured LIST: whether each commit has results, newest first.
assert_measured() {
    run_ok perf log --json
    assert_json '[.commits[].results != []]' "$1"
}

# The user's files, and all that git keeps for every working tree and submodule. It reads the files
# directly, since git status would itself refresh the index.
fingerprint() {
    local top common
    top=$(git rev-parse --show-toplevel)
    common=$(git rev-parse --path-format=absolute --git-common-dir)
    find "$top" \( -name .git -o -name store \) -prune -o -type f -printf '%p %m %T@\n' | sort
    find "$top" "$common" \( -path "$common/perf" -o -name store -o -name lfs -o -name exclude \) \
        -prune -o -type f -exec cksum {} + | sort
}

# use_perf_here SEEN: measures the two latest commits, which should note SEEN, and tries the other
# commands on them. None may change what is the user's.
use_perf_here() {
    local before
    before=$(fingerprint)
    run_ok perf collect HEAD~1 --force
    run_ok perf collect --force
    assert_seen "$1"
    run_ok perf log -n 2 --json
    assert_json '[.commits[].results != []]' '[true,true]'
    run_ok perf check --json
    assert_json '.compared > 0'
    assert_equal "$(tr ' ' '\n' <<<"$1" | sort -u)" "$(sort -u "$SEEN")"
    run_status 3 perf bisect HEAD~1 HEAD --json
    assert_json '[.commit, .skipped]' '[null,[]]'
    assert_equal "$(fingerprint)" "$before"
    : >"$SEEN"
}

# use_hook_here [SEEN]: sets up the hook, and has it measure a commit in which `value` is 4.
use_hook_here() {
    run_ok perf init
    commit_value 4
    assert_seen "${1:-4}"
}
