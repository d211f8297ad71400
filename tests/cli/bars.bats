#!/usr/bin/env bats
# The bars view, and the gallery.

load helpers

setup() {
    common_setup
    printf '%s\n' name,size,time_ms a,10,{1,2,3} a,20,{10,20,30,40,500} a,40,900 b,10,4 b,20,60 \
        >data.csv
}

bars() {
    run_ok perf show "$1" bars "${@:2}" -o picture.svg
}

# texts CLASS: what the labels of that class say, in order.
texts() {
    xmllint --xpath "//*[local-name() = 'text'][contains(@class, '$1')]/text()" picture.svg |
        paste -sd '|'
}

count() {
    xmllint --xpath "count(//*[starts-with(@class, '$1 ')])" picture.svg
}

# bar N ATTRIBUTE
bar() {
    xmllint --xpath "string((//*[starts-with(@class, 'bar ')])[$1]/@$2)" picture.svg
}

@test "bars are medians at the largest shared size, with lengths to match" {
    bars data.csv
    assert_equal "$(texts label) $(texts value)" "a|b 30.0 ms|60.0 ms"
    assert_equal "$(texts heading)" "data · wall · size=20"
    assert_contains "$(<picture.svg)" "of 5 runs; middle half 20.0 ms to 40.0 ms"
    assert_equal "$(count error)" 1
    jq -en "$(bar 2 width) / $(bar 1 width) | . > 1.99 and . < 2.01"
    perf show data.csv bars -o - | cmp - picture.svg

    bars data.csv --size 40
    assert_equal "$(texts value)" "900 ms"
    assert_contains "$(texts warning)" "1 series left out"
}

@test "bars are grouped, stacked, or shown as runs" {
    bars data.csv --group size
    assert_equal "$(texts group) $(texts label)" "size=10|size=20|size=40 a|b|a|b|a"
    bars data.csv --stack name
    assert_equal "$(texts value)" "90.0 ms"
    jq -en "$(bar 1 x) + $(bar 1 width) - $(bar 2 x) | fabs < 0.02"
    bars data.csv --distribution
    assert_equal "$(count run) $(count bar)" "6 0"
}

@test "a comparison keeps each bar beside its other revision, and never sums the two" {
    sed s/,60/,70/ data.csv >new.csv
    run_ok perf compare data.csv new.csv bars -o picture.svg
    assert_equal "$(texts value)" "30.0 ms|30.0 ms|60.0 ms|70.0 ms"
    run_ok perf compare data.csv data.csv bars --stack name -o picture.svg
    assert_equal "$(texts value)" "90.0 ms|90.0 ms"
}

@test "the matrix gives variables, and stacked metrics are user and system time" {
    write_config <<'EOF'
jobs:
  idle: {command: true $mode $name, matrix: {mode: [x, y], name: [p, q]}, collectors: {time: {runs: 1}}}
EOF
    commit "Add a job"
    run_ok perf collect
    bars HEAD --group mode --stack metric
    assert_equal "$(texts group)" "mode=x|mode=y"
    assert_equal "$(texts label)" "\$name=p|\$name=q|\$name=p|\$name=q"
    assert_equal "$(count bar) $(count swatch)" "8 2"
    refute_contains "$(<picture.svg)" metric=wall
}

@test "a choice that cannot be drawn says what can" {
    run_status 2 perf show data.csv bars --group colour
    assert_stderr "no variable 'colour'; choose from job, name, metric, size"
    run_status 2 perf show data.csv bars --size 15
    assert_stderr "choose from 10, 20, 40"
    run_status 2 perf show data.csv bars --stack name --distribution
    assert_stderr "cannot be stacked"
}

@test "many zeros with long, odd names fit the size asked for" {
    local long
    long=$(printf '<script>]]>\001&%.0s' {1..16})
    printf '%s\n' name,size,time_ms "$long"{1..130},1,0 >odd.csv
    bars odd.csv --width 320 --height 200
    assert_equal "$(count bar)" 120
    assert_contains "$(texts warning)" "10 more left out"
    refute_contains "$(<picture.svg)" "<script>]]>"
    assert_contains "$(<picture.svg)" 'width="320" height="200"'
}

@test "the gallery has every view, and every picture that it shows" {
    local page=$PROJECT_ROOT/docs/gallery.md path
    assert_equal "$(sed -n 's/^## //p' "$page" | sort)" \
        "$(perf help | awk '/^The views:/, /^$/ { if (/^  /) print $1 }' | sort)"
    while read -r path; do
        xmllint --noout "$PROJECT_ROOT/docs/$path"
    done < <(grep -o 'pictures/gallery/[a-z]*\.svg' "$page")
}
