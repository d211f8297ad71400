#!/usr/bin/env bats
# perf site.

load helpers

# Each job's run logs one call, which takes as many seconds as the file with the job's name says.
setup() {
    common_setup
    write_script log <<<'printf "main -- time : 1s\nEND -- time : $((1 + $(cat "$1")))s\n" >profile.log'
    write_config <<'EOF'
jobs:
  calm: {command: ./log calm, collectors: {macro-log: {}}}
  wild: {command: ./log wild, collectors: {macro-log: {}}}
EOF
    echo 1 >calm
    measure 1 "First"
}

measure() {
    echo "$1" >wild
    git add .perf/config.yml log calm wild
    git commit -q --allow-empty -m "$2"
    run_ok perf collect
}

page_of() {
    echo "perf-site/commits/$(git rev-parse "$1")/index.html"
}

# The text of one section of the front page.
section() {
    xmllint --xpath "normalize-space(//section[@id='$1'])" perf-site/index.html
}

text_of() {
    xmllint --xpath 'normalize-space(//main)' "$1"
}

short() {
    git rev-parse --short=7 ":/$1"
}

# A repository whose jobs each report the exact count in the file of their name, and fail for 0.
new_counted_repo() {
    new_repo "$BATS_TEST_TMPDIR/counted"
    write_script count <<'EOF'
read -r value <"$1"
echo '{"version": 1, "profiles": [{"job": "'"$1"'", "collector": "c", "outcome": "ok", "series": [
    {"name": "'"$1"'", "metric": "instructions", "unit": "count", "noise": "none",
     "values": ['$((value * ${2-1}))']}]}]}'
[ "$value" != 0 ]
EOF
    configure "$@"
    local job
    for job; do
        echo 100 >"$job"
    done
    change "Start"
}

configure() {
    local job
    for job; do
        echo "  ${job%% *}: {command: ./count $job, collectors: import}"
    done | sed '1i jobs:' | write_config
}

# change SUBJECT [JOB=COUNT]...; with $SKIP set, the commit is not measured.
change() {
    local setting
    for setting in "${@:2}"; do
        echo "${setting#*=}" >"${setting%=*}"
    done
    git add -A -- . ':!perf-site'
    git commit -q --allow-empty -m "$1"
    [[ ${SKIP-} ]] || perf collect &>/dev/null || true
}

@test "a long subject is cut on the front page, and whole on its commit's" {
    new_counted_repo parse
    change "$(printf 'wörd %.0s' {1..40})last" parse=300
    run_ok perf site
    assert_contains "$(text_of perf-site/index.html)" "wörd …"
    assert_contains "$(text_of "$(page_of HEAD)")" "wörd last"
}

@test "the front page leads with the regressions that still hold" {
    new_counted_repo parse sort index half
    change "Parse in place" parse=30
    change "Sort by insertion" sort=900
    change "Scan twice" half=600
    change "Revert the sort" sort=100
    change "Check tokens" parse=60
    change "Scan less" half=300
    change $'Index comments\n\nPerf-Accept: index -- users asked' index=500
    change "Edit the README"
    run_ok perf site
    assert_matches "$(section worse)" \
        'half .* 3\.0x 100 → 600 at first .* Scan twice at first 6\.0x; partly .* parse .* 2\.0x 30 → 60 .* Check tokens'
    refute_contains "$(section worse)" sort index README
    assert_matches "$(section mended)" 'sort .* Sort by insertion mended by .* Revert the sort'
    assert_matches "$(section accepted)" 'index .* 5\.0x .* users asked'
    assert_matches "$(section better)" 'parse .* -70%'
    refute_contains "$(section better)" sort half
    assert_matches "$(<perf-site/index.html)" 'Worse now.*Mended.*Accepted.*Better'
}

@test "a commit's row names its largest loss beside a larger gain, and series go by their metric" {
    new_counted_repo parse sort
    change "Trade" parse=10 sort=120
    run_ok perf site
    assert_contains "$(section commits)" 'sort instructions +20% parse instructions -90%'
    assert_contains "$(cat perf-site/series/*.html)" '<h1>sort instructions</h1>'
}

@test "failing, removed and changed jobs do not look healthy" {
    new_counted_repo broken old query
    change "Slow the old one" old=300
    configure broken query
    change "Break it" broken=0
    configure broken 'query 3'
    change "Query more"
    run_ok perf site
    assert_matches "$(section failing)" "broken .* failing for 2 commits, since $(short Break) Break it"
    assert_matches "$(section ended)" "old .* removed after $(short Slow)"
    assert_matches "$(section changed)" 'query .* not known 100 → 300 .* Query more .* definition changed'
    assert_contains "$(section worse)" "No regression"
    assert_matches "$(section series)" 'broken instructions none .* old instructions none .* 300'
}

@test "a gap is told, and a range keeps the change of its first commit" {
    new_counted_repo load
    git tag v1
    SKIP=1 change "Load eagerly" load=400
    SKIP=1 change "Tidy"
    change "Fix a typo"
    local range
    for range in HEAD v1.. -n1; do
        run_ok perf site "$range"
        assert_contains "$(section worse)" 4.0x \
            "somewhere in $(short Start)..$(short Fix), 2 not measured" \
            "perf bisect $(short Start) $(short Fix) --job load"
        refute_contains "$(section worse)" typo
        assert_contains "$(text_of "$(page_of HEAD)")" "2 not measured"
    done
    [[ ! -e $(page_of v1) ]]
    refute_contains "$(text_of perf-site/commits.html)" "Load eagerly" Tidy
}

@test "a commit's page leads with what changed, and has its tag, acceptance and neighbours" {
    new_counted_repo a b
    change $'Slow b\n\nPerf-Accept: b -- simpler' b=300
    git tag v2
    change "Later"
    run_ok perf site
    assert_matches "$(text_of "$(page_of v2)")" \
        '\(v2\) .* Accepted for b: simpler .* Start .* Later What changed .* 3\.0x 100 → 300 .*exact.* 1 unchanged\. Jobs'
    assert_contains "$(<"$(page_of v2)")" "$(git rev-parse v2~)/index" "$(git rev-parse HEAD)/index"
}

@test "what was accepted on a branch is accepted at its merge" {
    new_counted_repo load
    git checkout -q -b side
    SKIP=1 change $'Load more\n\nPerf-Accept: load -- users asked' load=200
    git checkout -q -
    git merge -q --no-ff side -m "Merge side"
    run_ok perf collect
    run_ok perf site
    assert_matches "$(section accepted)" 'load .* Merge side .*users asked'
    refute_contains "$(section worse)" load
}

@test "the measured commits of a merged branch have pages, which the others lead to" {
    new_counted_repo load
    local trunk page
    trunk=$(git branch --show-current)
    git checkout -q -b side
    change "Side one" load=222
    change "Side two" load=333
    git checkout -q "$trunk"
    git merge -q --no-ff side -m "Merge side"
    run_ok perf site
    assert_matches "$(text_of "$(page_of side~)")" 'Side one .* Side two .* merged by .* Merge side.* 222'
    assert_matches "$(text_of perf-site/series/*.html)" 'Side two .* 333 .* Side one .* 222 .* Start'
    run_ok perf collect
    run_ok perf site -n 1
    for page in perf-site/commits.html perf-site/series/*.html "$(page_of HEAD)"; do
        assert_contains "$(<"$page")" "$(git rev-parse side~)/index.html"
    done
    [[ -f $(page_of side~) ]]
}

@test "old commits have pictures only at a change or a tag" {
    new_repo "$BATS_TEST_TMPDIR/wide"
    local number
    for number in {1..6}; do
        commit "Commit $number"
        jq -n --argjson n "$number" '{version: 1, profiles: [range(101) | {job: "j\(.)",
            collector: "c", outcome: "ok", series: [{name: "s", metric: "instructions", unit: "count",
            noise: "none", values: [if . == 7 and $n > 2 then 900 else 300 end]}]}]}' |
            perf import - &>/dev/null
    done
    git tag v4 HEAD~2
    count_pictures() {
        for number in {5..0}; do
            find "$(dirname "$(page_of "HEAD~$number")")" -name '*.svg' | wc -l
        done | xargs
    }
    run_ok perf site
    assert_equal "$(count_pictures)" "0 1 1 101 0 101"
    run_ok perf site --all-pictures
    assert_equal "$(count_pictures)" "101 101 101 101 101 101"
}

@test "a commit's page shows the costly lines, and their source only on request" {
    [[ $(uname -m) == x86_64 ]] || skip "needs x86-64"
    new_repo "$BATS_TEST_TMPDIR/lines"
    printf 'volatile int sum;\nint main(void)\n{\n    for (int i = 0; i < 9999; i++) sum += i;\n}\n' >w.c
    write_config <<<$'build: cc -g w.c -o w\njobs: {w: {command: ./w, collectors: instructions}}'
    change "Add the loop"
    rm w.c
    run_ok perf site --source
    assert_matches "$(text_of "$(page_of HEAD)")" 'Costly lines .* 4 for \(int i = 0; i < 9999'
    run_ok perf site
    assert_matches "$(text_of "$(page_of HEAD)")" 'Costly lines .* function [0-9.]+ k [0-9.]+% w.c:4 main'
    run -1 grep -r 'i = 0; i .* 9999' perf-site
}

@test "stored timings give no number, users' text stays text, and every link holds" {
    local page link
    measure 4 $'<script>alert("x")</script> ]]> \e[31m'
    run_ok perf site --title $'<b>&\xff'
    assert_equal "$output" perf-site/index.html
    assert_matches "$(section worse)" 'wild: main .* looks worse .* perf check [0-9a-f ]+ --job wild'
    refute_contains "$(section worse)" calm
    run_status 1 grep -rlF --include='*.html' 4.0x perf-site
    assert_contains "$(<"$(page_of HEAD)")" '&lt;script&gt;alert(&quot;x' '&lt;b&gt;&amp;' \
        -treemap.svg -flame.svg -scatter.svg '<pre>'
    run_status 1 grep -rlE -e '<script>alert' -e $'\e' perf-site
    find perf-site -name '*.html' -print0 -o -name '*.svg' -print0 | xargs -0 xmllint --noout
    while IFS=: read -r page link; do
        [[ -f ${page%/*}/${link#*\"} ]] || fail "$page links to $link"
    done < <(grep -roE --include='*.html' --include='*.svg' ' (href|src|data)="[^"#]+' perf-site |
        grep -v '"data:')
}

@test "a second run rewrites only what changed, and removes only its own files" {
    measure 1 "Again"
    run_ok perf site
    run_ok perf site --json
    assert_json '[.drawn_commits, .written, .removed]' '[0,0,0]'
    touch -d 2001-01-01 "$(page_of HEAD~)" "$(dirname "$(page_of HEAD)")"/*.svg
    measure 2 "Second"
    run_ok perf site --json
    assert_json '[.commits, .drawn_commits]' '[3,2]' # the one before gains a link to it
    assert_equal "$(date -r "$(page_of HEAD~2)" +%Y)" 2001
    assert_equal "$(find "$(dirname "$(page_of HEAD~)")" -name '*.svg' -newermt 2002-01-01)" ""

    local old pictures
    old=$(dirname "$(page_of HEAD~)")
    pictures=("$old"/*-flame.svg)
    rm "${pictures[0]}"
    run_ok perf site --json
    assert_json '[.drawn_commits, .written]' '[1,1]'

    cp "$old/index.html" "$old/copy.html"
    run_ok perf site -n 1 --job wild
    assert_equal "$(ls "$old")" copy.html
    run_status 1 grep -rl calm perf-site/index.html perf-site/series "$(page_of HEAD)"
}

@test "the cache changes no byte, whatever it holds, and --open opens the front page" {
    measure 4 "Second"
    run_ok perf site --job calm
    run_ok perf site
    local cache
    cache=$(find .perf .git -type d -path '*/cache')
    rm -r "$cache"
    run_ok perf site -o fresh
    diff -r fresh perf-site
    find "$cache" -type f -exec truncate -s -9 {} +
    run_ok perf site --json
    assert_json '[.commits, .series, .drawn_commits, .written]' '[2,2,0,0]'

    write_script browser <<<'printf "%s|" "$@" >args; mv args opened'
    BROWSER=$PWD/browser run_ok perf site --open -o 'my site'
    wait_until test -e opened
    assert_equal "$(<opened)" "$(pwd -P)/my site/index.html|"
    run_status 2 env BROWSER= PATH="$(git --exec-path)" "$(command -v perf)" site --open
    assert_stderr "wrote perf-site/index.html" "set BROWSER"
}

@test "it overwrites no file of the user's, and writes nothing without profiles" {
    write_file mine/index.html <<<"mine"
    run_status 2 perf site -o mine
    assert_stderr mine/index.html "-o"
    assert_equal "$(ls mine) $(<mine/index.html)" "index.html mine"

    run_ok perf site
    echo "edited" >>"$(page_of HEAD)"
    run_status 2 perf site
    assert_stderr "$(page_of HEAD)" edited

    run_status 2 perf site --job other -o none
    assert_stderr "a job 'other'"
    [[ ! -e none ]]
}

@test "commits link to the forge, without credentials" {
    local url expected
    while read -r url expected; do
        git config remote.origin.url "$url"
        run_ok perf site
        assert_equal "$(sed -n 's/.*class="forge" href="\([^"]*\)".*/\1/p' "$(page_of HEAD)")" \
            "${expected:+$expected/$(git rev-parse HEAD)}"
        run_status 1 grep -rl hush perf-site
    done <<'EOF'
git@github.com:a/b.git https://github.com/a/b/commit
https://me:hush@x@GitHub.com/a/b.git/?token=hush https://github.com/a/b/commit
ssh://git@gitlab.example.org:2222/a/b/c.git https://gitlab.example.org/a/b/c/-/commit
http://hush@gitea.example.org:3000/a/b http://gitea.example.org:3000/a/b/commit
https://hush@bitbucket.org/a/b.git https://bitbucket.org/a/b/commits
git@codeberg.org:a/b.git https://codeberg.org/a/b/commit
git@git.sr.ht:~a/b https://git.sr.ht/~a/b/commit
https://github.me:1/hush@github.com/a/b
https://example.org/a/b.git
../github.com/a
EOF
}

@test "several processes write the same site as one, and their failure is reported" {
    (($(nproc) > 1)) || skip "needs two processors"
    new_repo "$BATS_TEST_TMPDIR/many"
    local number core
    for number in {1..8}; do
        commit "Commit $number"
        printf 'name,ms\nwork,%s\n' "$number" | perf import - --format csv --job a >/dev/null
    done
    core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    run_ok perf site -o ../shared
    run_ok taskset -c "$core" perf site -o ../alone
    diff -r ../shared ../alone

    local page
    page=$(find ../shared -path "*$(git rev-parse --short=7 HEAD)*" -name '*.html' -print -quit)
    rm "$page" && mkdir -p "$page/in-the-way"
    run_status 2 perf site -o ../shared
    assert_stderr "${page##*/}"
}
