#!/usr/bin/env bats
# perf ci, in shallow clones of a local forge.

load helpers
load ci

setup() {
    ci_setup
}

# assert_compared OLD NEW, after a run with --json.
assert_compared() {
    assert_json '[.event, .old, .new] | join(" ")' "check $(id_of "$1") $(id_of "$2")"
}

@test "ci: a fork's pull request is judged by its own change, and writes nothing anywhere" {
    git checkout -q -b topic
    commit_file notes harmless
    git checkout -q main
    set_size 4000 "Another's slowdown"
    open_request
    check_out merge
    github_request main~
    local refs
    refs=$(git ls-remote origin && git for-each-ref)
    run_ok perf ci --json
    assert_compared main merge
    assert_equal "$(git ls-remote origin && git for-each-ref && git status --porcelain)" "$refs"
    assert_contains "$(<"$GITHUB_STEP_SUMMARY")" unchanged
    cmp "$GITHUB_STEP_SUMMARY" "$REPORTS/comment.md"

    # The request's own tip, as with `ref:` in the checkout, and then the wrong commit.
    check_out topic
    github_request main
    GITHUB_SHA=$(id_of merge) run_ok perf ci --json
    assert_compared main~ topic
    check_out main
    github_request main
    run_status 2 perf ci
    assert_contains "$(obeyed)" "::error " "check out the pull request"
    assert_contains "$(<"$REPORTS/comment.md")" "Performance: error" "check out the pull request"
    assert_equal "$(xmllint --xpath 'count(//error)' "$REPORTS/junit.xml")" 1
}

@test "ci: a regression fails, until a trailer far down the branch accepts it" {
    git checkout -q -b topic
    set_size 4000
    open_request
    check_out merge
    github_request main
    run_status 1 perf ci
    assert_matches "$(obeyed)" '^::error title=data.* got worse::data'
    assert_equal "$(xmllint --xpath 'count(//failure) > 0' "$REPORTS/junit.xml")" true

    cd "$REPO"
    git checkout -q -b looser main
    write_config <<<'jobs: {data: {collectors: {size: {files: data}}, check: {threshold: 900%}}}'
    commit Loosen && git push -q origin looser
    check_out looser
    github_push looser
    run_status 1 perf ci
    assert_matches "$(obeyed)" '^::error file=.perf/config.yml,line=1,title=The change weakens'

    cd "$REPO"
    git checkout -q topic
    git commit -q --amend -m $'Grow\n\nPerf-Accept: data -- wanted'
    pad 80
    open_request
    check_out merge
    github_request main
    git -C "$FORGE" update-ref -d refs/pull/7/merge # the forge has merged anew
    git -C "$FORGE" update-ref -d refs/pull/7/head
    run_ok perf ci
    assert_output wanted
    assert_equal "$(obeyed)" ""
}

@test "ci: a merge queue, a branch's first push and its force push find their bases" {
    pad 400
    git branch fork
    git checkout -q -b topic
    set_size 4000
    git checkout -q main
    pad 50
    open_request
    git push -q origin topic fork
    check_out merge
    github_event merge_group refs/heads/gh-readonly-queue/main/pr-7 \
        "{merge_group: {base_sha: \"$(id_of main)\"}}"
    run_status 1 perf ci --json
    assert_compared main merge

    check_out topic
    github_push topic
    run_status 1 perf ci --json
    assert_compared fork topic
    assert_equal "$(git rev-parse --is-shallow-repository)" true
    github_push topic "$(printf '%040d' 1)"
    run_status 1 perf ci --json
    assert_compared fork topic

    check_out fork
    github_push fork
    run_ok perf ci
    assert_output "no change to check"
    assert_equal "$(git ls-remote origin 'refs/perf/*')" ""
}

@test "ci: the main branch is recorded through a first push, a cancelled run and a force push" {
    set_size 1001 Second
    git push -q origin main
    check_out main
    github_push main
    run_ok perf ci
    assert_equal "$(recorded main)" "Start, Second"

    cd "$REPO"
    set_size 1002 Cancelled
    git rm -q data && commit Broken
    set_size 4000 Slow
    git push -q origin main
    check_out main
    github_push main "$(id_of main~)"
    run_ok perf ci --site ../site
    assert_matches "$(obeyed)" '^::warning title=data.* got worse'
    assert_equal "$(recorded main)" "Start, Second, Cancelled, Slow"
    grep -rq Start ../site

    cd "$REPO"
    local lost
    lost=$(id_of main)
    git reset -q --hard main~3
    set_size 9000 Skipped && set_size 9001 Kept && set_size 9002 Rewritten
    git push -qf origin main
    check_out main
    github_push main "$lost"
    run_ok perf ci -n 2
    assert_output "leaving out 1 commit"
    assert_matches "$(obeyed)" '^::warning title=data.* got worse'
    assert_equal "$(recorded main)" "Start, Second, Kept, Rewritten"
}

@test "ci: a refused push and a failing tip are errors, and the site is still written" {
    git rm -q data && commit Broken
    git push -q origin main
    write_script "$FORGE/hooks/pre-receive" <<<'echo "::add-mask::denied"; exit 1'
    check_out main
    github_push main "$(id_of main~)"
    run_status 2 perf ci --site ../site
    assert_contains "$(<"$GITHUB_STEP_SUMMARY")" "a job fails at" "contents: write"
    assert_equal "$(obeyed | grep -cvE '^::(error|warning) ')" 0
    [[ -e ../site/index.html ]]
}

@test "ci: GitLab's pipelines" {
    git checkout -q -b topic
    set_size 4000
    git checkout -q main
    commit_file notes later
    open_request
    export GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_PIPELINE_SOURCE=merge_request_event \
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA='' CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=''
    CI_MERGE_REQUEST_DIFF_BASE_SHA=$(id_of main~) && export CI_MERGE_REQUEST_DIFF_BASE_SHA
    check_out topic
    run_status 1 perf ci --json -o reports
    assert_compared main~ topic
    refute_contains "$stderr" ::
    assert_equal "$(echo reports/*)" "reports/code-quality.json reports/comment.md reports/junit.xml"

    check_out merge
    CI_MERGE_REQUEST_TARGET_BRANCH_SHA=$(id_of main) run_status 1 perf ci --json
    assert_compared main merge

    export CI_PIPELINE_SOURCE=schedule CI_COMMIT_BRANCH=release/1
    check_out main
    run_ok perf ci --json --branch 'release/*'
    assert_json .event record
    assert_equal "$(recorded main)" "Start, Write notes"
}

@test "ci: plain flags, and events that cannot be served" {
    git tag -a -m One v1
    git checkout -q -b topic
    set_size 4000
    git push -q origin main topic v1
    check_out topic
    run_status 2 perf ci
    assert_stderr "--base REV" --record
    for base in HEAD~ main origin/main v1; do
        check_out topic
        run_status 1 perf ci --base "$base" --json
        assert_compared main topic
    done
    run_ok perf ci --base main --threshold 900%
    run_status 2 perf ci --base mian --json
    assert_json '.error | contains("mian")'
    run_status 2 perf ci --base ''
    run_ok perf ci --record
    assert_equal "$(recorded topic)" "Start, Size 4000"

    github_event pull_request_target refs/heads/main '{}'
    run_status 2 perf ci
    assert_output "use 'on: pull_request'"
    github_event pull_request refs/pull/7/merge '{}'
    run_status 2 perf ci
    assert_output "give --base REV"
    echo '{"pull_request": ' >"$GITHUB_EVENT_PATH"
    run_status 2 perf ci
    assert_output event.json:
}

@test "ci: names, subjects and output stay text" {
    write_config <<'END'
jobs:
  "::add-mask::a,b 100%0A <b>@x":
    collectors: {size: {files: data}}
  loud:
    command: test -e quiet || { echo '::set-output name=a::b'; echo '##[error]c'; exit 1; }
END
    commit_file quiet yes
    git checkout -q -b topic
    git rm -q quiet
    set_size 4000 '##[add-mask]subject'
    git push -q origin main topic
    check_out topic
    github_push topic
    run_status 1 perf ci
    assert_output '##[error]c'
    assert_equal "$stderr" ""
    assert_contains "$(obeyed)" '::error title=%3A%3Aadd-mask%3A%3Aa%2Cb 100%250A'
    assert_equal "$(obeyed | grep -cv '^::error title=')" 0
    refute_contains "$(<"$REPORTS/comment.md")" '<b>' @x
    run_status 1 perf ci --json
    refute_output '##['
    assert_json 'any(.jobs[]; .output | contains("##[error]c"))'
    run_status 2 perf ci --record
    assert_output '##[add-mask]subject'
    assert_equal "$(obeyed | grep -cvE '^::(error|warning) title=')" 0
}

@test "ci: the guilty line is annotated as the pull request numbers it, also for a timed job" {
    [ "$(uname -m)" = x86_64 ] || skip "the compiler source needs x86-64"
    write_file lib/.perf/config.yml <<<'{build: cc -O1 sum.c -o sum, jobs: {sum: {command: ./sum}}}'
    write_file lib/sum.c <<'END'
static volatile long total;

int main(void)
{
    total = 0;
    for (long i = 0; i < 1000; i++) total += i;
    return 0;
}
END
    commit Sum
    git checkout -q -b topic
    sed -i 's/1000/100000000/' lib/sum.c && commit Longer
    git checkout -q main
    sed -i '1i /* One. */\n/* Two. */' lib/sum.c && commit Explain
    open_request
    check_out merge
    github_request main
    run_status 1 perf -C lib ci
    assert_matches "$(obeyed)" '^::error file=lib/sum.c,line=6,title=sum .*::sum .*in main'
    assert_contains "$(<"$REPORTS/comment.md")" "sum.c:8"
    assert_equal "$(jq -c '[.[].location]' "$REPORTS/code-quality.json")" \
        '[{"path":"lib/sum.c","lines":{"begin":6}}]'
}

@test "ci: a change that moves a shallow submodule is compared with the base's" {
    git config --global protocol.file.allow always
    new_repo ../library
    set_size 1000
    cd "$REPO"
    git submodule -q add "file://$BATS_TEST_TMPDIR/library" library
    write_config <<<'jobs: {data: {collectors: {size: {files: library/data}}}}'
    commit Library
    (cd ../library && set_size 4000)
    git checkout -q -b topic
    git -C library pull -q && commit Upgrade
    git push -q origin main topic
    check_out topic
    git submodule -q update --init --depth=1
    run_status 1 perf ci --base main
}

@test "ci: a config that counts from a tag gets the tag and its history" {
    git tag -a -m One v1
    pad 300
    write_config <<<'jobs: {data: {since: v1, collectors: {size: {files: data}}}}'
    commit Since && set_size 1001
    git push -q origin main v1
    check_out main
    run_ok perf ci --record
    assert_equal "$(recorded main)" "Since, Size 1001"
}

@test "ci: an answer that noise hid is sought again, and the lack of one is a warning" {
    # The new side is ten times better and ten times worse in turns. The sleep keeps the pairs few.
    write_config <<'END'
jobs:
  swing:
    command: sleep 0.02; ./swing
    collectors: {regex: {pattern: 'took (?<time>\d+ ms)'}}
    check: {budget: 20ms}
END
    write_script swing <<<'echo took 100 ms'
    commit Steady
    git checkout -q -b topic
    write_script swing <<<"rm $TMPDIR/odd 2>&- && echo took 10 ms || { : >$TMPDIR/odd; echo took 1000 ms; }"
    commit Swing
    git push -q origin main topic
    check_out topic
    github_push topic
    run_status 3 perf ci
    assert_output "trying again"
    assert_matches "$(obeyed)" '^::warning title=No verdict'
    assert_equal "$(grep -c '^### ' "$GITHUB_STEP_SUMMARY")" 1
    run_status 3 perf ci --no-retry
    refute_output "trying again"
}

@test "ci: a job with paths is compared across commits that do not touch them" {
    write_config <<<'jobs: {data: {collectors: {size: {files: data}}, paths: [data]}}'
    commit && pad 2 && git push -q origin main
    check_out main
    run_ok perf ci --record

    cd "$REPO" && set_size 4000 && git push -q origin main
    check_out main
    run_ok perf ci --record
    assert_output "data size bytes: 4.0x"

    cd "$REPO" && set_size 9000 && pad 3 && git push -q origin main
    check_out main
    run_ok perf ci --record --max-count 2
    assert_output "data size bytes: 2.2x"
}

@test "ci: a secret in a failure's output stays out of the reports" {
    export API_TOKEN=dummy-value
    write_config <<<'jobs: {data: {command: sh run, collectors: {time: {runs: 1}}}}'
    commit_file run true
    git checkout -q -b topic
    commit_file run 'printenv API_TOKEN >&2; false'
    open_request
    check_out merge
    github_request main
    run_status 2 perf ci
    assert_contains "$(<"$REPORTS/comment.md")" "{API_TOKEN}"
    refute_contains "$output$stderr$(cat "$REPORTS"/*)" dummy-value
}
