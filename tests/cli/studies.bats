#!/usr/bin/env bats
# The command that writes the Studies page.

load helpers

STUDY=$PROJECT_ROOT/.perun-example/study

studies() {
    PERF=$(command -v perf) "$PROJECT_ROOT/.perun-example/studies" "$@"
}

# page_with FILTER: the page for the studies' jobs, where every series is linear but for FILTER.
page_with() {
    jq -n '["basics-" + ("rbtree", "insertion", "stack"),
            "skiplist-" + ("unlimited", "3-half", "3-tenth", "13"),
            "space-" + ("list", "half", "quarter"),
            "quicksort-\("edge", "middle")[input=\("sorted", "reversed", "random")]"]
        | {profiles: map({job: ., series: [{
            name: ("rbtree_insert", "rbtree_find", "insertion_sort", "stack_search",
                   "search_batch", "quicksort_edge", "quicksort_middle"),
            metric: "wall", class: "linear", runner_up: "cubic", notes: [], warnings: [],
            models: [{from: 1, to: 9}], by_size: [{size: 9, median: 123456}]},
            {name: ., metric: "bytes", by_size: [{size: 1, median: 5}, {size: 9, median: 180}]}]})}' |
        jq "$1" | jq -r --arg machine any -f "$STUDY/page.jq"
}

@test "studies: the page has a row for each case, and a picture for each study" {
    run_ok studies --quick "the page"
    cd "the page"
    local class='(1|log n|n|n log n|n²|n³|cⁿ|none)' picture
    local row="^\| [^|]+ \| [0-9]+ to [0-9]+ \| [^|]+ \| $class(, then $class)* \| $class \|"
    assert_equal "$(grep -cE "$row (yes|\*\*no\*\*) \|" studies.md)" 17
    assert_contains "$(<studies.md)" "agrees with theory in $(grep -c '| yes |' studies.md) of 17"
    assert_matches "$(<studies.md)" '\| linked list \| [0-9]+ \| 16,000 \| 16,000 \| [0-9,]+ ns \|'
    mapfile -t pictures < <(grep -oE 'pictures/[a-z/]+\.svg' studies.md)
    assert_equal "${#pictures[@]}" 4
    for picture in "${pictures[@]}"; do
        run_ok xmllint --noout "$picture"
    done
    assert_equal "$(ls -A "$TMPDIR")" ""
}

@test "studies: the page reports perf's verdicts, also those against theory" {
    run_ok page_with .
    assert_output "in 4 of 17 rows" "| stack, search | 1 to 9 | n | n | n³ | yes |" \
        "| insertion sort | 1 to 9 | n² | n | n³ | **no** |" \
        "| skip list, p = 0.25 | 9 | 18,667 | 20,000 | 1,235 ns |" \
        'disagrees for "insertion sort": n, where theory says n².'

    run_ok page_with '.profiles[].series[] += {notes: ["a|b"], warnings: ["doubt"],
        curves: [{class: ("logarithmic", "linear", "linear")}]}'
    assert_output "in 1 of 17 rows" '| log n, then n | log n, then n | n³ | yes | a\|b; doubt |'

    run ! page_with 'del(.profiles[0])'
    assert_output "basics-rbtree did not measure rbtree_insert"
}

# bats test_tags=plain-only
@test "studies: the drivers pass their own checks, and notice a broken sort" {
    cp -r "$PROJECT_ROOT"/.perun-example/{Makefile,structures,study} .
    local flags='-std=c11 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all'
    run_ok make -f study/Makefile bin/sort_keys bin/last_key bin/random_keys CFLAGS="$flags"
    for size in 1 2 300; do
        for sort in insertion edge middle; do
            for order in sorted reversed random; do
                run_ok bin/sort_keys "$sort" "$order" "$size"
            done
        done
        run_ok bin/last_key "$size" 3 10
        run_ok bin/random_keys "$size"
        run_ok bin/random_keys "$size" 25
    done
    sed -i 's/hole > 0/hole > 1/' study/sorts.c
    run_ok make -B -f study/Makefile bin/sort_keys
    run_status 1 bin/sort_keys insertion reversed 10
    assert_stderr "not sorted"
}

@test "studies: a quick run does not replace the page in docs" {
    run_status 2 studies --quick
    assert_stderr "needs a FOLDER"
}
