load helpers

setup() {
    common_setup
    printf '%s -- time : 1000.%06ds\n' \
        main 0 parse 100 token 200 END 300 token 300 END 500 END 700 token 700 END 750 END 1000 \
        >profile.log
}

@test "the summary of a call log lists its functions and names the other views" {
    run_ok perf show profile.log
    assert_output main "600 µs" token "table, tree"
}

@test "table and --json follow --sort and --series" {
    run_ok perf show profile.log table --sort calls -n 1
    assert_output "35.0%  token" "2 more functions"
    refute_output parse
    run_ok perf show profile.log table --sort calls --json
    assert_json '[.profiles[0].functions[].name] == ["token", "main", "parse"]'
    run_ok perf show profile.log table --series 'p*' --json
    assert_json '[.profiles[0].functions[].name] == ["parse"]'
}

@test "tree goes down from the root, or up to the callers" {
    run_ok perf show profile.log tree
    assert_output "60.0%  ├─ parse" "30.0%  │  └─ token"
    run_ok perf show profile.log tree --callers token
    assert_output "100.0%  token" "85.7%  ├─ parse" "14.3%  └─ main"
}

@test "--root works out the figures again, for text and for --json" {
    run_ok perf show profile.log table --root parse
    assert_output "100.0%  parse" "50.0%  token"
    refute_output main
    for path in main/parse/token 'parse;token' 'parse > token'; do
        run_ok perf show profile.log --root "$path" --json
        assert_json '.profiles[0].functions == [{name: "token", calls: 2, total: 300000, self: 300000, class: null}]'
    done
}

@test "a name that matches nothing gets the nearest, and a threshold must be a share" {
    run_status 2 perf show profile.log tree --root prase
    assert_stderr --root "nearest: parse"
    run_status 2 perf show profile.log tree --callers tokn
    assert_stderr --callers "nearest: token"
    run_status 2 perf show profile.log tree --threshold 5
    assert_stderr "5%"
}

@test "a profile without a call tree is refused" {
    printf 'size,seconds\n1,2\n2,4\n' >times.csv
    run_status 2 perf show times.csv table
    assert_stderr "needs a call tree"
    run_status 2 perf show times.csv --root main
    assert_stderr "needs a call tree"
}
