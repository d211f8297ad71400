load helpers

# log NAME@MICROSECONDS...: prints a profile.log.
log() {
    local event
    for event; do
        printf '%s -- time : 1000.%06ds\n' "${event%@*}" "${event##*@}"
    done
}

# count XPATH, in picture.svg
count() {
    xmllint --xpath "count($1)" picture.svg
}

labels() {
    count "//*[starts-with(@class, 'cell ')]/*[local-name() = 'text'][starts-with(., '$1')]"
}

@test "fact(10) is ten nested, labelled calls, however little time they take" {
    log main@0 fact@{35,35,36,36,36,37,37,37,37,37} END@{37,37,37,38,38,38,38,38,39,39} END@9000 \
        >profile.log
    run_ok perf show profile.log treemap -o picture.svg
    [[ $(labels fact) == 10 ]]
    run_ok perf show profile.log treemap --width 320 --height 200 -o picture.svg
    [[ $(labels fact) == 10 && $(count '/*[@width = 320][@height = 200]') == 1 ]]
}

@test "the treemap shows single calls while they are few, or as asked" {
    log main@0 work@0 END@10 work@10 END@20 END@30 >few.log
    run_ok perf show few.log treemap -o picture.svg
    [[ $(labels work) == 2 ]]
    run_ok perf show few.log treemap --no-calls -o picture.svg
    [[ $(labels work) == 1 ]]

    local events=() i
    for ((i = 0; i < 400; i++)); do events+=("work@$i" "END@$((i + 1))"); done
    log "${events[@]}" >many.log
    run_ok perf show many.log treemap -o -
    assert_output "calls merged by path"
    run_ok perf show many.log treemap --calls -o -
    assert_output "single calls"
    run perf show many.log treemap --calls --no-calls
    assert_output "contradict"
}

@test "several roots and odd names give well-formed pictures, the same each time" {
    log 'operator<@0' ']]>@0' END@40 END@50 '</script>@50' END@100 >profile.log
    for view in treemap flame; do
        run_ok perf show profile.log "$view" --title 'a <b>' --theme dark -o picture.svg
        [[ $(labels 'operator<')$(labels ']]>')$(labels '</script>')$(labels all) == 1111 ]]
        perf show profile.log "$view" --title 'a <b>' --theme dark -o - | cmp - picture.svg
    done
}

@test "--root draws that function alone" {
    log main@0 sort@10 swap@20 END@30 END@50 END@100 >profile.log
    for view in treemap flame; do
        run_ok perf show profile.log "$view" --root sort -o picture.svg
        [[ $(labels main) == 0 ]]
        grep -qF 'swap: 10.0 µs (25.0%)' picture.svg
    done
}
