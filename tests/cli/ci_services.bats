#!/usr/bin/env bats
# The scripts of the GitHub action and of the GitLab template, with a stand-in for gh.

load helpers
load ci

# A copy of the project in which installing is quick, as it links to the program under test.
setup() {
    ci_setup
    SOURCES=$BATS_TEST_TMPDIR/sources
    mkdir -p "$SOURCES/scripts"
    cp "$PROJECT_ROOT"/scripts/{ci-comment,lib.bash} "$SOURCES/scripts"
    write_script "$SOURCES/scripts/install-packages" <<<true
    write_script "$SOURCES/scripts/ci-install" <<END
[ "\$1" != --key ] || exec echo 1234
mkdir -p "\$1/bin" && ln -sf "$(command -v perf)" "\$1/bin/perf-history"
END
    git checkout -q -b topic
    set_size 4000
    open_request
}

yaml_to_json() {
    /usr/bin/python3 -c 'import json, sys, yaml; json.dump(list(yaml.safe_load_all(sys.stdin)), sys.stdout)'
}

# The comments of pull request 7 are in $TMPDIR/comments, and its tip is $TIP.
mock_gh() {
    write_script "$TMPDIR/bin/gh" <<'END'
comments=$TMPDIR/comments
[ "$GH_HOST $GH_TOKEN" = "github.example.invalid token" ] || exit 4
edit() { jq -Rs --slurpfile old "$comments" ". as \$body | \$old[0] | $1" >"$comments.new" && mv "$comments.new" "$comments"; }
case $* in
"api repos/a/b/pulls/7 --jq .head.sha") echo "$TIP" ;;
"api repos/a/b/issues/7/comments --paginate --jq "*) jq -r "$5" "$comments" ;;
*--method*) [ -z "$IS_FORK" ] || { echo "gh: HTTP 403" >&2; exit 1; }
    case $* in
    "api --method POST repos/a/b/issues/7/comments --field body=@- --silent")
        edit '. + [{id: length, body: $body, user: {login: "github-actions[bot]"}}]' ;;
    "api --method PATCH repos/a/b/issues/comments/"*" --field body=@- --silent")
        edit ".[${4##*/}].body = \$body" ;;
    *) exit 1 ;;
    esac ;;
*) exit 1 ;;
esac
END
    echo '[]' >"$TMPDIR/comments"
    PATH=$TMPDIR/bin:$PATH
}

# run_action INPUTS: runs the action's scripts in order, as the runner does, until one fails.
run_action() (
    local action steps step context variables
    action=$(yaml_to_json <"$PROJECT_ROOT/action.yml" | jq '.[0]')
    mapfile -t steps < <(jq -c '.runs.steps[] | select(.run)' <<<"$action")
    context=$(jq --argjson given "$1" --slurpfile event "$GITHUB_EVENT_PATH" \
        '{inputs: ((.inputs | map_values(.default)) + $given),
          github: {token: "token", event: $event[0]}}' <<<"$action")
    export GITHUB_ACTION_PATH=$SOURCES GITHUB_OUTPUT=$TMPDIR/output GITHUB_PATH=$TMPDIR/path \
        GITHUB_REPOSITORY=a/b GITHUB_RUN_ID=5 GITHUB_SERVER_URL=https://github.example.invalid \
        RUNNER_TEMP=$TMPDIR RUNNER_ENVIRONMENT=github-hosted RUNNER_ARCH=X64
    : >"$GITHUB_PATH" && : >"$GITHUB_OUTPUT"
    for step in "${steps[@]}"; do
        [[ $step != *'"if":"inputs.comment'* || $1 == *'"comment": "true"'* ]] || continue
        # shellcheck disable=SC2016 # jq's variables
        mapfile -t variables < <(jq -r --argjson context "$context" --rawfile outputs "$GITHUB_OUTPUT" '
            ($context | .steps.ci.outputs = ([$outputs | scan("(.*?)=(.*)") | {(.[0]): .[1]}] | add)) as $all
            | .env // {} | to_entries[] | "\(.key)=" + (.value | gsub("\\$\\{\\{ (?<name>[^ ]*) }}";
                (.name / ".") as $path | $all | getpath($path) // "" | tostring))' <<<"$step")
        env "${variables[@]}" PATH="$(<"$GITHUB_PATH"):$PATH" \
            bash --noprofile --norc -e -o pipefail -c "$(jq -r .run <<<"$step")" || return
    done
)

@test "action: keeps one comment of its own up to date, and gives the verdict without one" {
    mock_gh
    check_out merge
    github_request main
    local inputs='{"comment": "true", "args": "--job '"'d*'"'"}'
    TIP=$(id_of topic) && export TIP
    run_status 1 run_action "$inputs"
    assert_contains "$(jq -r '.[0].body' "$TMPDIR/comments")" regression "$TIP" /actions/runs/5

    # Somebody has copied the comment, marker and all.
    jq '[.[0] | (.user.login = "reader"), (.id = 1)]' "$TMPDIR/comments" >"$TMPDIR/copied"
    mv "$TMPDIR/copied" "$TMPDIR/comments"
    cd "$REPO" && git checkout -q topic && set_size 1000 && open_request
    check_out merge
    github_request main
    run_ok run_action "$inputs"
    assert_stderr "has moved on"
    TIP=$(id_of topic)
    IS_FORK=1 run_ok run_action "$inputs"
    assert_output "::warning::No comment"
    run_ok run_action "$inputs"
    assert_equal "$(jq -c "map(.body | contains(\"$TIP\"))" "$TMPDIR/comments")" '[false,true]'
}

@test "action: records under one machine name, and lets no verdict pass unless told" {
    check_out main
    github_push main
    run_ok run_action '{"site": "my site"}'
    [[ -e "my site/index.html" ]]
    assert_contains "$(perf show --json)" '"machine":"github-x64"'

    check_out merge
    github_request main
    rm .perf/config.yml
    git -C "$FORGE" update-ref -d refs/perf/store
    run_ok run_action '{}'
    assert_output "::warning title=No verdict"
    run_status 3 run_action '{"require-verdict": "true"}'
    # shellcheck disable=SC2016 # it must not be expanded
    run_status 2 run_action '{"args": "$(touch ran)"}'
    [[ ! -e ran ]]
}

@test "template: checks a merge request, and pushes with a token that it keeps out of sight" {
    (new_repo "$SOURCES" && commit Release)
    local job script file
    job=$(yaml_to_json <"$PROJECT_ROOT/templates/gitlab.yml" | jq '.[1]."perf-history"')
    script=$(jq -r '.script[] | sub("\\$\\[\\[ inputs.args ]]"; "")' <<<"$job")
    export GITLAB_CI=true CI_PROJECT_DIR=$RUNNER CI_DEFAULT_BRANCH=main \
        PERF_CI_SOURCE=$SOURCES PERF_CI_REF=HEAD
    check_out topic
    CI_PIPELINE_SOURCE=merge_request_event CI_MERGE_REQUEST_DIFF_BASE_SHA=$(id_of main) \
        run_status 1 sh -ec "$script"
    for file in $(jq -r '.artifacts.reports[]' <<<"$job"); do
        [[ -s $file ]]
    done

    git init -q --bare ../writable.git
    git -C "$FORGE" push -q ../writable.git main
    git config --global "url.$BATS_TEST_TMPDIR/.insteadOf" file://perf:hush-hush@forge/
    check_out main
    CI_PIPELINE_SOURCE=push CI_COMMIT_BRANCH=main CI_PROJECT_URL=file://forge/writable \
        PERF_PUSH_TOKEN=hush-hush run_ok sh -ec "$script"
    git -C ../writable.git rev-parse -q --verify refs/perf/store
    refute_contains "$output$stderr" hush
    run_status 1 grep -rl hush .
}

@test "action: the manual's workflow is under ten lines, and every input is documented" {
    # shellcheck disable=SC2016 # Markdown's fences
    (($(sed -n '/^on: {pull_request/,/^```$/p' "$PROJECT_ROOT/docs/ci.md" | wc -l) == 10))
    local name
    for name in $(cat "$PROJECT_ROOT/action.yml" <(echo ---) "$PROJECT_ROOT/templates/gitlab.yml" |
        yaml_to_json | jq -r '.[] | .inputs, .outputs, .spec.inputs | keys?[]'); do
        grep -qF "\`$name\`" "$PROJECT_ROOT/docs/ci.md" || fail "ci.md lacks $name"
    done
}
