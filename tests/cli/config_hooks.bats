#!/usr/bin/env bats
# Hooks that git's config defines. git runs them from 2.54 on.
# shellcheck disable=SC2016 # git's shell expands these

load helpers

setup() {
    common_setup
    write_config <<<'jobs: {job: {command: "true", collectors: {time: {runs: 1, warmup: 0}}}}'
    commit
}

@test "config hooks: none runs in a scratch checkout or on the store" {
    # A filter and a transport see git's settings, and so stand in for the hook under any git.
    local note="git config --default true 'hook.a=b.c.enabled' >>'$TMPDIR/enabled'"
    commit_file .gitattributes '.gitattributes filter=note'
    git init -q --bare "$TMPDIR/hub"
    git push -q "$TMPDIR/hub" main
    perf init --no-hook >/dev/null
    git config filter.note.smudge "$note; cat"
    write_script "$TMPDIR/bin/git-remote-mock" <<END
$note
read -r _ && printf 'connect\n\n' && read -r _ service && echo
exec env -u GIT_DIR -u GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL=/dev/null "\$service" "\$2"
END
    git config --global hook.a=b.c.command "echo >>'$TMPDIR/ran'; false"
    for event in post-index-change post-checkout reference-transaction pre-push; do
        git config --global --add hook.a=b.c.event "$event"
    done
    run_ok perf collect HEAD
    assert_equal "$(sort -u "$TMPDIR/enabled")" false
    rm "$TMPDIR/enabled"
    PATH=$TMPDIR/bin:$PATH run_ok perf push "mock::$TMPDIR/hub"
    PATH=$TMPDIR/bin:$PATH PERF_STORE=$TMPDIR/second run_ok perf pull "mock::$TMPDIR/hub"
    assert_output "Pulled 1 profile"
    assert_equal "$(sort -u "$TMPDIR/enabled")" false
    [[ ! -e $TMPDIR/ran ]]
}

@test "config hooks: one that calls perf counts as installed, if git runs it" {
    git config hook.speed.command 'perf hook post-commit'
    git config hook.speed.event post-commit
    if ! git hook list post-commit &>/dev/null; then
        run_ok perf status --json
        assert_json .hook false
        write_script "$TMPDIR/bin/git" <<END
case \$* in
*" hook list -z post-commit") [ "\$(git config hook.speed.enabled)" = false ] || printf 'speed\\0' ;;
*) exec $(command -v git) "\$@" ;;
esac
END
        PATH=$TMPDIR/bin:$PATH
    fi
    run_ok perf init
    assert_output "hook.speed in git's config"
    [[ ! -e .git/hooks/post-commit && -e .git/hooks/post-rewrite ]]
    run_ok perf status --json
    assert_json .hook true
    run perf status --doctor
    assert_output "post-commit is hook.speed"
    run_ok perf init --remove-hook
    assert_output "hook.speed in git's config still calls perf"
    git config hook.speed.enabled false
    run_ok perf status
    assert_output "The hook is not installed"
}
