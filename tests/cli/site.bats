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

@test "the largest change comes first, users' text stays text, and every link holds" {
    local page link
    measure 4 $'<script>alert("x")</script> ]]> \e[31m'
    run_ok perf site --title $'<b>&\xff'
    assert_equal "$output" perf-site/index.html
    assert_matches "$(<perf-site/index.html)" '>wild: main<.*>4\.0x<.*>calm: main<'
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
    run_ok perf site
    run_ok perf site --json
    assert_json '[.drawn_commits, .written, .removed]' '[0,0,0]'
    touch -d 2001-01-01 "$(page_of HEAD)"
    measure 2 "Second"
    run_ok perf site --json
    assert_json '[.commits, .drawn_commits]' '[2,1]'
    assert_equal "$(date -r "$(page_of HEAD~)" +%Y)" 2001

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
