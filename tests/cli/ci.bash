# A forge and its runners, for the tests of `perf ci`. $REPO is a developer's clone of $FORGE.
# The variables and payloads have the shapes that the services document.

ci_setup() {
    common_setup
    unset "${!GITHUB_@}" "${!GITLAB_@}" "${!CI_@}" "${!RUNNER_@}"
    FORGE=$BATS_TEST_TMPDIR/forge.git RUNNER=$BATS_TEST_TMPDIR/runner
    # shellcheck disable=SC2034 # the tests use it
    REPORTS=$RUNNER/.git/perf/ci
    git init -q --bare "$FORGE"
    git remote add origin "$FORGE"
    write_config <<<'jobs: {data: {collectors: {size: {files: data}}}}'
    set_size 1000 Start
}

# set_size BYTES [SUBJECT]: commits what the job measures.
set_size() {
    head -c "$1" /dev/zero >data && commit "${2:-Size $1}"
}

# pad COUNT: adds empty commits to the current branch.
pad() {
    local number branch
    branch=$(git symbolic-ref HEAD)
    for ((number = 0; number < $1; number++)); do
        printf 'commit %s\ncommitter T <t@example.invalid> %s +0000\ndata <<.\nPad %s\n.\n' \
            "$branch" "$EPOCHSECONDS" "$branch"
        ((number > 0)) || echo "from $branch^0"
    done | git fast-import --quiet
}

id_of() {
    git -C "$REPO" rev-parse "$1"
}

# check_out REVISION: enters a fresh clone of that one commit, as a runner makes it.
check_out() {
    cd "$REPO" && rm -rf "$RUNNER" && new_repo "$RUNNER" &&
        git remote add origin "file://$FORGE" &&
        git fetch -q --no-tags --depth=1 origin "$(id_of "$1")" && git checkout -q FETCH_HEAD
}

# open_request: publishes main, and the branch topic as a fork's, with the forge's trial merge.
open_request() {
    git checkout -q -B merge main && git merge -q --no-ff -m Merge topic &&
        git push -qf origin main topic:refs/pull/7/head merge:refs/pull/7/merge
}

# github_event NAME REF PAYLOAD, where PAYLOAD is a jq expression.
github_event() {
    export GITHUB_ACTIONS=true GITHUB_EVENT_NAME=$1 GITHUB_REF=$2 \
        GITHUB_EVENT_PATH=$TMPDIR/event.json GITHUB_STEP_SUMMARY=$TMPDIR/summary.md
    GITHUB_SHA=$(git rev-parse HEAD) && export GITHUB_SHA
    jq -n "{repository: {default_branch: \"main\"}} + $3" >"$GITHUB_EVENT_PATH"
    : >"$GITHUB_STEP_SUMMARY"
}

# github_request BASE: BASE is what the payload names, which may be stale.
github_request() {
    github_event pull_request refs/pull/7/merge "{pull_request: {number: 7,
        base: {ref: \"main\", sha: \"$(id_of "$1")\"}, head: {sha: \"$(id_of topic)\"}}}"
}

# github_push BRANCH [BEFORE]
github_push() {
    github_event push "refs/heads/$1" "{before: \"${2:-$(printf '%040d' 0)}\"}"
}

# The lines of $output that GitHub's runner would obey, less the two that stop and resume that.
# shellcheck disable=SC2154 # bats' `run` sets it
obeyed() {
    awk 'word != "" { if ($0 == "::" word "::") word = ""; next }
         /^::stop-commands::/ { word = substr($0, 18); next }
         /^[ \t]*::|##\[/' <<<"$output"
}

# The subjects of the commits that the forge has results for, oldest first.
recorded() (
    cd "$REPO" && perf pull >/dev/null &&
        perf log --measured --json "$1" | jq -r '[.commits[].subject] | reverse | join(", ")'
)
