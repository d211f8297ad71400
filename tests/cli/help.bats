load helpers

@test "every command and plug-in has --help" {
    for pair in commands: collectors:collect postprocessors:postprocess views:show; do
        names=$(listed "${pair%:*}")
        [[ -n $names ]]
        for name in $names; do
            # shellcheck disable=SC2086 # a command has no word before it
            run_ok perf ${pair#*:} "$name" --help
            assert_output "usage: perf" "$name"
        done
    done
}

@test "docs/commands.md has every command and its options" {
    page=$(cat "$PROJECT_ROOT/docs/commands.md")
    for name in $(listed commands); do
        assert_contains "$page" "perf $name"
        for option in $(perf "$name" --help | sed -n '/^Options:/,/^$/p' |
            sed -nE 's/^  (-., )?--(\[no-\])?([a-z-]+).*/--\3/p'); do
            assert_contains "$page" "$option"
        done
    done
}

@test "a misspelt command or option gets the nearest spelling" {
    run_status 2 perf colect
    assert_stderr collect
    run_status 2 perf log --onelin
    assert_stderr --oneline
}

@test "commands agree on an unknown revision, and on --input-format" {
    write_config <<<"jobs: {idle: {command: sleep 0}}"
    commit
    for command in collect log show export check accept rm site; do
        run_status 2 perf "$command" nope
        assert_stderr "'nope' names no commit in this repository"
    done
    printf 'name,ms\nwork,5\n' >one.csv
    for command in show import export "compare one.csv" "postprocess filter"; do
        read -ra words <<<"$command"
        run_status 2 perf "${words[0]}" one.csv "${words[@]:1}" --input-format cvs
        assert_stderr "'cvs'" csv
    done
}

@test "the config's help has the page's text without its links" {
    run_ok perf help config
    assert_output "| what to collect |"
    refute_output "]("
}

@test "--version prints a version" {
    run_ok perf --version
    assert_matches "$output" '[0-9]+\.[0-9]+'
}

@test "Linux perf's commands go to the next perf on PATH" {
    write_script "$TMPDIR/next/perf" <<<'printf "[%s]" "$@"; exit 7'
    PATH=$(dirname "$(command -v perf)"):$TMPDIR/next:$PATH run_status 7 perf stat -e "a b"
    assert_equal "$output" "[stat][-e][a b]"
}
