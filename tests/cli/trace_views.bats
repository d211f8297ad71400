#!/usr/bin/env bats
# The views graph and scheme, and the format dot.

load helpers

# write_trace DEPTH: main forks a procedure that splits in two DEPTH times.
write_trace() {
    jq -n --argjson depth "$1" '
        def halve(n): if n == 0 then "segment 1 1000", "end 1"
            else (range(2) | "fork 2 1", halve(n - 1)), "wait 3", "end 1" end;
        {version: 1, profiles: [{job: "halve", collector: "parallel", outcome: "ok", series: [],
            task_graph: {root: 0, vertices: ["fork 0 1", halve($depth), "end 0"], sites: [
                {function: "main", file: "a.c", line: 1},
                {function: "Halve<\"T\">", file: "a.c", line: 2},
                {function: "Halve<\"T\">", file: "a.c", line: 3, text: "go(\"\\N &lt;\", ]]>) \\"},
                {function: "Halve<\"T\">", file: "a.c", line: 4}]}}]}' >trace.json
}

@test "dot reads the trace and the scheme, and users' text stays text" {
    write_trace 1
    run_ok perf export trace.json -o trace.dot
    dot -Tjson trace.dot >read.json 2>complaints
    assert_equal "$(cat complaints)" ""
    assert_equal "$(jq '[.objects[].name | select(test("^v0_"))] | length' read.json)" 10
    assert_equal "$(jq '[.objects[].name | select(test("^cluster_v"))] | length' read.json)" 4
    assert_equal "$(grep -c '^v0_.* -> ' trace.dot)" 12
    assert_equal "$(grep -c '^v0_.* -> .*penwidth' trace.dot)" 6
    assert_contains "$(jq -r '.objects[]._ldraw_[]?.text' read.json)" 'go("\N &lt;", ]]>) '\\
}

@test "dot folds a large trace, and needs a task graph" {
    write_trace 9
    run_ok perf export trace.json --format dot
    assert_output "of 3070 vertices are folded"
    (($(gc -n <<<"$output" | awk '{print $1}') < 900))
    printf 'a;b 1\n' >stacks.folded
    run_status 2 perf export stacks.folded --format dot
    assert_stderr "dot needs a task graph"
}

@test "dot folds a long loop of forks, whose edges to one wait would slow it down" {
    write_trace 0
    jq '.profiles[0].task_graph.vertices = [(range(140) | "fork 0 1", "end 1"), "wait 3", "end 0"]' \
        trace.json >loop.json
    run_ok perf export loop.json --format dot
    assert_output "of 282 vertices are folded"
}

@test "a large trace gives a small picture that says what it left out" {
    write_trace 14
    run_ok perf show trace.json scheme --limit 50000 -o scheme.svg
    xmllint --noout scheme.svg
    (($(wc -c <scheme.svg) <= 2000000))
    grep -q 'of 98302 vertices are left out' scheme.svg
}

@test "a large scheme is drawn in part, and says so" {
    write_trace 0
    jq '.profiles[0].task_graph |= (.sites += [range(300) | {function: "main", file: "b.c", line: .}] |
        .vertices = [(range(4; 304) | "segment \(.) 5"), "end 0"])' trace.json >long.json
    run_ok perf show long.json scheme -o long.svg
    assert_equal "$(grep -c 'class="node ' long.svg)" 240
    grep -q "only the first 240 of the scheme.*s 302 vertices" long.svg
}

@test "a part of the trace or of the scheme can be chosen" {
    write_trace 2
    run_ok perf show trace.json graph --activation 2 -o -
    assert_equal "$(grep -c 'class="part ' <<<"$output")" 3
    run_ok perf show trace.json graph --vertices 2-3 -o -
    assert_output "1 × Halve"
    run_ok perf show trace.json scheme --procedure main -o -
    assert_equal "$(grep -c 'class="node ' <<<"$output")" 3

    run_status 2 perf show trace.json graph --activation 8
    assert_stderr "has no activation 8; its last is 7"
    run_status 2 perf show trace.json graph --vertices 5-2
    assert_stderr "two rising numbers"
    run_status 2 perf show trace.json graph --vertices 5-22
    assert_stderr "has no vertex 22; its last is 21"
    run_status 2 perf show trace.json scheme --procedure nope
    assert_stderr "has no procedure 'nope'"
}

@test "the site shows the parallel views" {
    write_trace 2
    write_config <<<'jobs: {other: {command: "true"}}'
    commit "First"
    run_ok perf import trace.json
    run_ok perf site
    local view
    for view in timeline graph scheme; do
        grep -rq "<figure class=\"$view\"" perf-site
        xmllint --noout perf-site/*/*/*-"$view".svg
    done
}
