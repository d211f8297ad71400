#!/usr/bin/env bats
# The manual: its tutorial works, its references are complete, and its links lead somewhere.

load helpers

DOCS=$PROJECT_ROOT/docs

# row_of PAGE NAME: the row of an entry page's table that links NAME to its description.
row_of() {
    grep -m1 -E "^\| \[[^]]*\`$2\`[^]]*\]\(" "$DOCS/$1" || fail "$1 has no row for $2"
}

# options_under HEADING: the options that help, on stdin, lists under the headings that match.
options_under() {
    sed -nE "/$1/,/^\$/s/^  (-., )?--(\[no-\])?([a-z-]+).*/\3/p"
}

# assert_options TEXT PLACE OPTION...: each stands in code, as a key or as a flag.
assert_options() {
    local option
    for option in "${@:3}"; do
        [[ $1 =~ \`(--)?${option}[\`:\ ] ]] || fail "$2 lacks the option $option" || return
    done
}

# assert_documented KIND COMMAND: KIND.md has a row for each plug-in, with its options, and the
# pages that the row links to explain them.
assert_documented() {
    local names name row help options details link
    names=$(listed "$1")
    [[ -n $names ]]
    for name in $names; do
        row=$(row_of "$1.md" "$name")
        help=$(perf "$2" "$name" --help)
        mapfile -t options < <(options_under '^Options(:|, which)' <<<"$help")
        assert_options "$row" "the row of $name" "${options[@]}"
        details=$(grep -oP '\]\(\K[^)]+' <<<"$row" | while read -r link; do
            if [[ $link == \#* ]]; then
                sed -n "/^## ${link#\#}\$/,/^## /p" "$DOCS/$1.md"
            else
                cat "$DOCS/${link%#*}"
            fi
        done)
        assert_options "$details" "the description of $name" "${options[@]}"
    done
    mapfile -t options < <(options_under "^Options of every ${1%s}:" <<<"$help")
    assert_options "$(<"$DOCS/$1.md")" "$1.md" "${options[@]}"
}

# broken_links PAGE...: prints each relative link whose file or heading is missing. Anchors are
# GitHub's: the heading in lower case, without punctuation, and with dashes for spaces.
broken_links() {
    local page target
    while IFS=$'\t' read -r page target; do
        [[ -e $target ]] || echo "$page: $target"
    done < <(awk '
        function absolute(page, path) {
            sub(/[^\/]*$/, "", page)
            path = page path
            while (sub(/\/[^\/]+\/\.\.\//, "/", path)) continue
            return path
        }
        /^```/ { fenced = !fenced }
        fenced || /^    / { next }
        /^#+ / {
            heading = tolower($0)
            sub(/^#+ /, "", heading); gsub(/[^a-z0-9_ -]/, "", heading); gsub(/ /, "-", heading)
            anchors[FILENAME "#" heading]
        }
        {
            gsub(/`[^`]*`/, "")
            while (match($0, /\]\([^)]+\)/)) {
                link = substr($0, RSTART + 2, RLENGTH - 3)
                $0 = substr($0, RSTART + RLENGTH)
                if (link !~ /^[a-z]+:/)
                    links[FILENAME "\t" (link ~ /^#/ ? FILENAME link : absolute(FILENAME, link))]
            }
        }
        END {
            for (link in links) {
                split(link, part, "\t")
                if (!(part[2] in anchors)) print link
            }
        }' "$@")
}

@test "docs: the tutorial's commands find the commit that it plants" {
    # shellcheck disable=SC2016 # the backticks are Markdown's
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$DOCS/tutorial.md" >"$TMPDIR/tutorial"
    cd "$TMPDIR"
    run_ok bash -e tutorial 3>&- 4>&-
    cd distinct
    assert_output "Explain the usage | distinct" "exit code 1" \
        "made it worse: $(git log -1 --format='%H %s' count.c)" "in count_distinct at count.c:" \
        "quadratic time in main at quotes.c:11"
    xmllint --noout slowdown.svg
}

@test "docs: every collector, postprocessor and view is documented, with its options" {
    assert_documented collectors collect
    assert_documented postprocessors postprocess
    assert_documented views show
}

@test "docs: every format has a row" {
    echo 1 >file
    run_status 2 perf show file --format unknown
    assert_stderr "choose from json, "
    # shellcheck disable=SC2154 # run_status sets it
    local names=${stderr##*choose from }
    for name in ${names//,/}; do
        row_of formats.md "$name"
    done
}

@test "docs: every benchmark has a section, and the README lists every page" {
    for benchmark in "$PROJECT_ROOT"/tests/bench/*.bench; do
        name=$(basename "$benchmark" .bench)
        grep -qx "## $name" "$DOCS/benchmarks.md" || fail "benchmarks.md has no section $name"
    done
    for page in "$DOCS"/*.md; do
        grep -q "^|.*(docs/${page##*/})" "$PROJECT_ROOT/README.md" ||
            fail "the README's table lacks ${page##*/}"
    done
}

# bats test_tags=plain-only
@test "docs: links and anchors resolve" {
    printf '# A, b\n[1](#a-b) [2](#gone) [3](../repo/page.md#a-b) [4](gone.md)\n' >page.md
    assert_equal "$(broken_links "$PWD/page.md" | sed 's|.*/||' | sort | xargs)" \
        "gone.md page.md#gone"
    assert_equal "$(broken_links "$PROJECT_ROOT"/{README,CHANGELOG,.perun-example/README}.md \
        "$DOCS"/*.md)" ""
}

@test "docs: the pages that the sources name exist" {
    cd "$PROJECT_ROOT"
    mapfile -t pages < <(grep -rIohE 'docs/[a-z-]+\.md' CMakeLists.txt cmake collectors \
        hooks include postprocessors scripts src views .perun-example tests/{bench,cli} | sort -u)
    ((${#pages[@]} > 0))
    ls "${pages[@]}"
}

# It links a perf of its own, without the sanitizers' flags.
# bats test_tags=plain-only
@test "docs: the example collector is gated as exact, with no change to the core" {
    local build
    build=$(dirname "$(command -v perf)")
    # shellcheck disable=SC2016 # Markdown's fences
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$DOCS/contributing.md" >../output.c
    mkdir ../cli
    cp "$PROJECT_ROOT"/src/cli/{registry.c,*.def} ../cli
    echo 'PLUGIN(collector, output)' >>../cli/collectors.def
    ln -s "$build/lib" ../lib
    # shellcheck disable=SC2046 # lists of flags
    cc -D_GNU_SOURCE -I.. -I"$PROJECT_ROOT/src" ../output.c ../cli/registry.c \
        "$PROJECT_ROOT/src/cli/main.c" "$build/libperf_core.a" -o ../perf -liberty -lm \
        $(ldd "$build/perf" | awk '$3 ~ /^\// { print $3 }')
    write_config <<<'jobs: {a: {command: cat file, collectors: output}}'
    commit_file file "$(printf '%0100d' 0)"
    commit_file file "$(printf '%0102d' 0)"
    run_status 1 ../perf check --json
    assert_json '.changes[0] | [.verdict, .basis, .threshold]' '["regression","exact",0.01]'
    ../perf collect HEAD~
    ../perf collect
    run_ok ../perf log --json
    assert_json '.commits[0].results[0].step != null'
}
