load helpers

# table NAME=EXPRESSION...: a CSV file with each series' time at n = 10, 20, ... 200.
table() {
    local series
    echo 'name,size,time (ns)'
    for series; do
        awk -v name="${series%%=*}" "BEGIN { for (n = 10; n <= 200; n += 10)
            print name \",\" n \",\" (${series#*=}) }"
    done
}

# log NAME@MICROSECONDS...: prints a profile.log.
log() {
    local event
    for event; do
        printf '%s -- time : 1000.%06ds\n' "${event%@*}" "${event##*@}"
    done
}

# texts CLASS: the labels inside the groups of picture.svg whose first class that is.
texts() {
    xmllint --xpath "//*[starts-with(@class, '$1')]/*[local-name() = 'text']/text()" picture.svg
}

@test "absolute marks the size where two series cross, and says who leads" {
    table 'steep=10 * n' 'flat=950' >times.csv
    run_ok perf show times.csv absolute -o picture.svg
    [[ $(texts crossing) == $'≈ 95\nsize ≈ 95: steep is faster before, flat after' ]]
}

@test "absolute takes neither noise nor an outlier for a crossing" {
    table 'even=1000' 'noisy=1000 + (n % 20 ? 90 : -90)' 'spiked=(n == 100 ? 5000 : 500)' >times.csv
    run_ok perf show times.csv absolute -o picture.svg
    [[ $(texts switch) == $'even\nnoisy\nspiked' ]]
    [[ $(xmllint --xpath "count(//*[@class = 'ring'])" picture.svg) == 0 ]]
}

@test "absolute puts series without sizes in rows, each beside its old self" {
    printf 'name,time (ns)\nparse,100\nlink,200\n' >old.csv
    printf 'name,time (ns)\nparse,150\nlink,600\n' >new.csv
    run_ok perf compare old.csv new.csv absolute -o picture.svg
    [[ $(texts medians | head -4) == $'old.csv · parse\n100 ns\nnew.csv · parse\n150 ns (+50%)' ]]
}

@test "relative names the faster on each side, and pairs each series with itself" {
    table 'a=n' 'b=2 * n' >old.csv
    table 'a=3 * n' 'b=n' >new.csv
    run_ok perf compare old.csv new.csv relative -o picture.svg
    [[ $(texts upper) == $'old.csv · a is faster\nold.csv · b is faster' ]]
    [[ $(texts lower) == $'new.csv · a is faster\nnew.csv · b is faster' ]]
    grep -qF 'new.csv · a against old.csv · a: size 10; 30 ns against 10 ns' picture.svg
}

@test "relative refuses series that share no size" {
    printf 'name,size,time (ns)\na,1,5\na,2,6\nb,3,5\nb,4,6\n' >times.csv
    run perf show times.csv relative -o picture.svg
    [[ $status == 2 && $output == *'a and b share no size'* && ! -e picture.svg ]]
}

@test "users' text stays text, at any size, in the same bytes each time" {
    local view
    table '<script>]]>&=n' "$(printf 'x%.0s' {1..200})=0" 'negative=-n' >times.csv
    for view in absolute relative; do
        run_ok perf show times.csv "$view" --width 320 --height 200 -o picture.svg
        [[ $(xmllint --xpath "count(/*[@width = 320][@height = 200]//*[local-name() = 'script'])" \
            picture.svg) == 1 ]]
        grep -qF '&lt;script' picture.svg
        perf show times.csv "$view" --width 320 --height 200 -o - | cmp - picture.svg
    done
}

@test "flame colours the new tree by its changes, and accounts for what vanished" {
    log main@0 sort@0 END@100 read@100 END@400 old@400 END@450 END@500 >old.log
    log main@0 sort@0 END@300 read@300 END@400 fresh@400 END@450 END@500 >new.log
    run_ok perf compare old.log new.log flame -o picture.svg
    [[ $(texts 'cell grade6') == sort && $(texts 'cell grade0') == read ]]
    [[ $(texts 'cell grade3') == main && $(texts 'cell grade7') == fresh ]]
    grep -qF '1 call path is gone, which took 50.0 µs: old in main' picture.svg
    grep -qF 'of which 50.0 µs in calls that are gone' picture.svg
}

@test "flame does not call a tiny path gone when the stacks are sampled" {
    printf '%s\n' 'main;sort 900' 'main;read 98' 'main;rare;deep 2' >old.folded
    printf '%s\n' 'main;sort 900' 'main;read 98' >same.folded
    printf '%s\n' 'main;sort 900' >less.folded
    run_ok perf compare old.folded same.folded flame -o -
    refute_output 'is gone' 'are gone'
    run_ok perf compare old.folded less.folded flame -o -
    assert_output '1 call path is gone' 'read in main'
}

@test "absolute leaves out no side for having another metric" {
    printf 'size,time (ns)\n1,100\n2,200\n' >old.csv
    printf 'size,rss (B)\n1,100\n2,200\n' >new.csv
    run_ok perf compare old.csv new.csv absolute -o picture.svg
    [[ $(texts switch) == $'old.csv\nnew.csv' ]]
}

@test "both views name what is measured and explain their marks, and all title a metric alike" {
    local view
    table 'parse=n' >old.csv
    table 'parse=2 * n' >new.csv
    for view in scatter bars absolute relative; do
        run_ok perf compare old.csv new.csv "$view" -o picture.svg
        grep -qE '>(new.csv: )?wall time \(ns\)' picture.svg
        cp picture.svg "$view.svg"
    done
    [[ $(texts duel) == *parse* ]]
    grep -qF 'Whiskers cover the middle half' relative.svg
    grep -qF 'A band covers the middle half' absolute.svg
}

@test "--series and --metric narrow the table, and its verdict" {
    table 'parse=n' 'link=n' >old.csv
    table 'parse=n' 'link=5 * n' >new.csv
    run_ok perf compare old.csv new.csv --series 'l*'
    [[ $output == *link* && $output != *parse* ]]
    run_ok perf compare old.csv new.csv --series parse --metric wall --json
    [[ $(jq -c '[.verdict, .compared]' <<<"$output") == '["unchanged",1]' ]]
    run_status 2 perf compare old.csv new.csv --metric rss
    assert_stderr 'no compared series matches'
}
