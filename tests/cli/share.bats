load helpers

# $REPO has two commits, and the bare repository $HUB as its origin.
setup() {
    common_setup
    export PERF_MACHINE=box
    HUB=$BATS_TEST_TMPDIR/hub.git
    git init -q --bare "$HUB"
    commit First
    commit Second
    git remote add origin ../hub.git
    git push -q origin main
}

# clone NAME [OPTION...]: enters the new clone.
clone() {
    git clone -q "${@:2}" "file://$HUB" "$BATS_TEST_TMPDIR/$1" && cd "$BATS_TEST_TMPDIR/$1" || return
}

# store JOB [REV]
store() {
    printf 'name,ms\nwork,5\nwork,6\n' | perf import - --format csv --job "$1" --rev "${2:-HEAD}" >/dev/null
}

assert_jobs() {
    run_ok perf log --json
    assert_json '[.commits[] | [.results[].job] | unique | join(",")] | join(" | ")' "$1"
}

hub() {
    git --git-dir "$HUB" "$@"
}

hub_files() {
    hub ls-tree -r --name-only refs/perf/store
}

# plant MODE BLOB PATH...: adds files to the hub's store, as another program might.
plant() {
    local -x GIT_INDEX_FILE=$TMPDIR/index
    hub read-tree refs/perf/store
    printf '%s %s\t%s\n' "$@" | hub update-index --index-info
    hub update-ref refs/perf/store "$(hub commit-tree -p refs/perf/store -m Plant "$(hub write-tree)")"
}

hub_blob() {
    hub hash-object -w --stdin
}

folder_of() {
    git rev-parse "$1" | sed -E 's|(..)(..)|\1/\2/|'
}

@test "a fresh shallow clone gets the history with pull alone, and its repository stays as it was" {
    store new
    store old HEAD~
    run_ok perf push
    assert_equal "$output" "Pushed 2 profiles to origin"
    clone other --depth 1
    local before
    before=$(find .git -name .perf -prune -o -type f ! -name exclude -exec cksum {} +)
    run_ok perf pull --json
    assert_json '[.remote, .profiles, .left_out]' '["origin",2,0]'
    assert_equal "$(find .git -name .perf -prune -o -type f ! -name exclude -exec cksum {} +)" "$before"
    assert_equal "$(git status --porcelain)" ""
    assert_jobs new
    git fetch -q --unshallow
    assert_jobs "new | old"
    run_ok perf pull
    assert_equal "$output" "Nothing new to pull from origin"
    before=$(hub rev-parse refs/perf/store)
    run_ok perf push
    assert_equal "$(hub rev-parse refs/perf/store)" "$before"
}

@test "stores merge by union, with acceptances and their undoing, but without WORK and failures" {
    store mine
    store uncommitted WORK
    run_status 2 perf collect -- false
    perf accept -m intended
    perf push
    assert_equal "$(hub_files | grep -cE '/[0-9a-f]{16}-')" 1
    clone other
    store theirs HEAD~
    perf push
    perf pull
    assert_jobs "mine | theirs"
    run_ok perf accept --list
    assert_output intended
    perf accept --undo
    perf push
    cd "$REPO"
    run_ok perf pull
    assert_equal "$output" "Pulled 1 profile and 1 record from origin"
    run_ok perf accept --list
    assert_output "Nothing is accepted"
}

@test "the earliest commit time travels both ways" {
    store new
    perf push
    clone other
    GIT_COMMITTER_DATE='1000000000 +0000' commit Old
    store old
    git push -q origin HEAD:old
    perf push
    assert_contains "$(hub log -1 refs/perf/store)" "Earliest: 1000000000"
    cd "$REPO"
    perf pull
    assert_contains "$(git -C .perf/store log -1 refs/perf/store)" "Earliest: 1000000000"
}

@test "a push that loses a race merges and retries" {
    store mine
    clone other
    store theirs
    cd "$REPO"
    write_script "$TMPDIR/late" <<END
[ -e '$TMPDIR/lost' ] || perf -C '$BATS_TEST_TMPDIR/other' push >'$TMPDIR/lost'
exec git receive-pack "\$@"
END
    git config remote.origin.receivepack "$TMPDIR/late"
    run_ok perf push
    assert_contains "$(<"$TMPDIR/lost")" "Pushed 1 profile"
    perf pull
    assert_jobs "mine,theirs | "
    assert_equal "$(hub rev-list --count refs/perf/store)" 2
}

@test "a push that always loses the race gives up" {
    store first
    perf push
    store second
    write_script "$TMPDIR/late" <<'END'
export GIT_DIR="$1"
git update-ref refs/perf/store "$(git commit-tree -p refs/perf/store -m Other refs/perf/store^{tree})"
exit 1
END
    git config remote.origin.receivepack "$TMPDIR/late"
    run_status 2 run_capped 600 perf push
    assert_stderr "others pushed to origin first, 100 times in a row; try again later"
    assert_equal "$(hub rev-list --count refs/perf/store)" 101
}

@test "16 stores that push at once all get through" {
    local number pids=()
    for number in {1..16}; do
        PERF_STORE=$TMPDIR/$number store "job$number"
    done
    for number in {1..16}; do
        PERF_STORE=$TMPDIR/$number perf push >/dev/null 3>&- &
        pids+=($!)
    done
    for number in "${pids[@]}"; do
        wait "$number"
    done
    run_ok perf pull
    assert_output "Pulled 16 profiles"
}

@test "a refusal, an unknown remote and an empty one are each named" {
    run_ok perf pull
    assert_output "nobody has run 'perf push'"
    run_status 2 perf pull orign
    assert_stderr "no remote 'orign'; did you mean 'origin'?"
    run_status 2 perf push ../nowhere
    assert_stderr "cannot fetch from ../nowhere" "does not appear to be a git repository"
    store mine
    write_script "$HUB/hooks/pre-receive" <<<'echo "branches only" >&2; exit 1'
    run_status 2 perf push
    assert_stderr "cannot push to origin" "branches only"
}

@test "the repository's settings reach git once, and its hooks do not run" {
    store mine
    # Git starts it as it starts git-remote-https.
    write_script "$TMPDIR/bin/git-remote-mock" <<'END'
git config --get-all http.extraheader >"$TMPDIR/headers"
read -r _ && printf 'connect\n\n' && read -r _ service && echo
exec env -u GIT_DIR -u GIT_CONFIG_COUNT "$service" "$2"
END
    write_script "$TMPDIR/ssh" <<<'exec sh -c "$2"'
    write_script "$TMPDIR/hooks/pre-push" <<<'exit 1'
    write_script "$TMPDIR/hooks/reference-transaction" <<<"case \$PWD in *.git) ;; *) exit 1 ;; esac"
    git config --global core.hooksPath "$TMPDIR/hooks"
    git config --global http.extraheader "Global: 1"
    git config http.extraheader "Local: 2"
    git config "url.mock::$HUB.insteadOf" short:
    git config remote.origin.url short:
    mkdir deep
    PATH=$TMPDIR/bin:$PATH GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader GIT_CONFIG_VALUE_0="Env: 3" perf -C deep push
    assert_equal "$(sort "$TMPDIR/headers" | paste -sd,)" "Env: 3,Global: 1,Local: 2"
    git config core.sshCommand "$TMPDIR/ssh"
    git config ssh.variant simple
    PERF_STORE=$TMPDIR/second run_ok perf pull "mock.invalid:$HUB"
    assert_output "Pulled 1 profile"
}

@test "each push URL is merged with by itself, and a password is not shown" {
    store first
    perf push
    git init -q --bare ../mirror.git
    git push -q ../mirror.git main
    git config --add remote.origin.pushurl ../hub.git
    git config --add remote.origin.pushurl ../mirror.git
    store second
    perf push
    assert_equal "$(git -C ../mirror.git ls-tree -r --name-only refs/perf/store)" "$(hub_files)"
    git config "url.$HUB.insteadOf" mock://me:secret@hub
    run_ok perf pull mock://me:secret@hub
    assert_equal "$output" "Nothing new to pull from mock://hub"
}

@test "bad files are left out with a warning, hide nothing, and stay on the remote" {
    store good
    perf push
    local here there name key id junk cut failure
    here=$(folder_of HEAD) there=$(folder_of HEAD~)
    name=$(hub_files | grep "^$here") && name=${name##*/}
    key=${name%-*} id=${name#*-}
    junk=$(hub_blob <<<junk)
    cut=$(hub cat-file blob "$id" | head -c -3 | hub_blob)
    failure=$(hub cat-file blob "$id" | sed '1s/"outcome":"ok"/"outcome":"failed"/' | hub_blob)
    plant 100644 "$id" "$there/$name" 100644 "$id" "$here/0123456789abcdef-$id" \
        100644 "$id" "$here/$key-$junk" 100644 "$cut" "$here/$key-$cut" \
        100644 "$failure" "$here/$key-$failure" 100644 "$junk" "$here/accept-$junk" \
        100755 "$junk" "$there/$key-$junk" 100644 "$id" "work/main/$name" 100644 "$junk" $'new\e[2J'
    clone other
    run_ok perf pull
    assert_equal "$output" "Pulled 1 profile from origin; left out 9 files"
    assert_stderr "of another commit" "begin with its key" "end in its id" "cannot be unpacked" \
        "is a failure" "read as a record" "knows no such file"
    refute_contains "$stderr" $'\e'
    assert_jobs "good | "
    assert_equal "$stderr" ""
    store more
    perf push
    assert_equal "$(hub_files | wc -l)" 12
}

@test "a pulled record or profile past its limit is left out" {
    store good
    perf push
    local here name record bomb boast
    here=$(folder_of HEAD)
    name=$(hub_files | grep "^$here") && name=${name##*/}
    record=$(head -c 1048577 /dev/zero | hub_blob)
    # Frames that declare 2 GiB and 1 GiB, and hold nothing.
    hub cat-file blob "${name#*-}" | sed -n 1p >"$TMPDIR/head"
    bomb=$({ cat "$TMPDIR/head" && printf '\x28\xb5\x2f\xfd\xa0\0\0\0\x80\1\0\0'; } | hub_blob)
    boast=$({ cat "$TMPDIR/head" && printf '\x28\xb5\x2f\xfd\xa0\0\0\0\x40\1\0\0'; } | hub_blob)
    plant 100644 "$record" "$here/accept-$record" 100644 "$bomb" "$here/${name%-*}-$bomb" \
        100644 "$boast" "$here/${name%-*}-$boast"
    clone other
    run_ok run_capped 600 perf pull
    assert_equal "$output" "Pulled 1 profile from origin; left out 3 files"
    assert_stderr "over the limit of 1 MiB" "more than the limit of 1 GiB" "cannot be unpacked"
}

@test "a foreign file in a folder's place holds back only what belongs there" {
    store first
    perf push
    store blocked HEAD~
    store second
    plant 100644 "$(hub_blob <<<junk)" "$(folder_of HEAD~)"
    run_ok perf push
    assert_equal "$output" "Pushed 1 profile to origin; left out 1 file"
}

@test "a newer format, or none, is refused both ways" {
    store mine
    perf push
    plant 100644 "$(hub_blob <<<2)" format
    local command
    for command in pull push; do
        run_status 2 perf "$command"
        assert_stderr "origin has format 2" "upgrade perf"
    done
    hub update-ref refs/perf/store main
    run_status 2 perf pull
    assert_stderr "is not a perf store"
}

@test "control characters in pulled text do not reach the terminal" {
    export PERF_MACHINE=$'box\e[2J'
    store $'job\e[2J'
    store $'job\e[2J' HEAD~
    perf accept -m $'why\e[2J'
    perf push
    clone other
    perf pull
    local command
    for command in log show 'accept --list' 'compare HEAD~ HEAD' 'rm HEAD'; do
        # shellcheck disable=SC2086 # several words
        run perf $command
        assert_status 0
        assert_output '[2J'
        refute_output $'\e'
    done
}

@test "rm chooses by revision, range, job and machine, and --dry-run changes nothing" {
    store a
    store b
    store a HEAD~
    PERF_MACHINE=laptop store c HEAD~
    assert_jobs "a,b | a,c"
    run_ok perf rm --job a --dry-run
    assert_output "Would remove 2 profiles"
    assert_jobs "a,b | a,c"
    run_ok perf rm --machine 'lap*' --json
    assert_json '[.removed[] | [.job, .machine]]' '[["c","laptop"]]'
    perf rm HEAD~..HEAD --job a
    assert_jobs "b | a"
    perf rm HEAD~
    assert_jobs "b | "
    run_status 2 perf rm HEAD~
    assert_stderr "no profile of HEAD~"
    run_status 2 perf rm
    assert_stderr "say what to remove"
}

@test "rm takes WORK and failures, and leaves nothing of them to push" {
    store a WORK
    run_status 2 perf collect -- false
    perf rm WORK
    run_ok perf rm HEAD
    assert_output "(failure)"
    assert_equal "$(git -C .perf/store ls-tree -r --name-only refs/perf/local)" format
    run_ok perf push
    assert_output "Nothing new"
}

@test "a removal travels, takes along what others derived, and no pull or push undoes it" {
    store gone
    store kept
    perf push
    clone other
    perf pull
    perf postprocess filter --job gone --max 5.5ms >/dev/null
    perf push
    cd "$REPO"
    perf rm --job gone
    run_ok perf pull
    assert_equal "$output" "Nothing new to pull from origin"
    run_ok perf push
    assert_equal "$output" "Pushed 1 record to origin; removed 2 profiles"
    cd ../other
    assert_jobs "gone,kept | "
    run_ok perf push
    assert_output "Nothing new"
    run_ok perf pull
    assert_output "removed 2 profiles"
    assert_jobs "kept | "
}

@test "a file that is imported again after its removal stays, and travels" {
    store again
    perf export -o "$TMPDIR/again.json"
    perf rm HEAD
    local first second
    perf import "$TMPDIR/again.json"
    first=$(perf rm HEAD --json | jq -r '.removed[].id')
    perf import "$TMPDIR/again.json"
    second=$(perf rm HEAD --dry-run --json | jq -r '.removed[].id')
    [[ $first != "$second" ]]
    perf push
    clone other
    perf pull
    assert_jobs "again | "
}

@test "a large removal and its push write no loose objects" {
    store seed
    perf export -o "$TMPDIR/seed.json"
    jq '.profiles |= [range(40) as $n | .[0] | .job = "job\($n)"]' "$TMPDIR/seed.json" >"$TMPDIR/many.json"
    perf import "$TMPDIR/many.json" >/dev/null
    perf push
    clone other
    perf pull
    cd "$REPO"
    local loose
    loose=$(git -C .perf/store count-objects)
    perf rm --job 'job*' >/dev/null
    perf push
    assert_equal "$(git -C .perf/store count-objects)" "$loose"
    git -C .perf/store fsck --strict
    cd ../other
    run_ok perf pull
    assert_equal "$output" "Pulled 40 records from origin; removed 40 profiles"
    assert_jobs "seed | "
}

@test "a removal holds against a rewrite that would copy the profile again" {
    write_config <<<'jobs: {nothing: {command: "true", collectors: {time: {runs: 1, warmup: 0}}}}'
    commit Config
    store imported
    local old
    old=$(git rev-parse HEAD)
    perf init --hook >/dev/null
    git commit -q --amend -m Reworded 3>&- 4>&-
    perf status --wait >/dev/null
    assert_jobs "imported,nothing |  | "
    perf rm HEAD --job imported
    echo "$old $(git rev-parse HEAD)" | .git/hooks/post-rewrite amend 3>&- 4>&-
    perf status --wait >/dev/null
    assert_jobs "nothing |  | "
}

@test "a lock file that cannot be opened is named with its cure, whichever command needs it" {
    store new
    local pair lock
    for pair in gc:gc.lock gc:objects.lock push:remote.lock push:objects.lock; do
        lock=.perf/store/${pair#*:}
        rm -f "$lock" && mkdir "$lock"
        run_status 2 perf "${pair%:*}"
        assert_stderr "$lock"
        assert_stderr "delete it while no perf is running"
        rmdir "$lock"
        run_ok perf "${pair%:*}"
    done
}

@test "a derived profile without its parent is left out, and many bad files are counted" {
    seq 9 | sed 's/.*/&,&/; 1i size,ms' | perf import - --format csv --job fit >/dev/null
    perf push
    local parent junk number files=()
    parent=$(perf export | jq -r '.profiles[0].parent')
    junk=$(hub_blob <<<junk)
    for number in {1..11}; do files+=(100644 "$junk" "junk$number"); done
    plant 0 "$parent" "$(hub_files | grep "$parent")" "${files[@]}"
    clone other
    run_ok perf pull
    assert_output "left out 12 files"
    assert_stderr "left out 2 more of origin"
    assert_jobs " | "
    run_ok perf fsck
}

@test "push passes over a lost folder, and sends the rest" {
    store old HEAD~
    store new
    local id
    id=$(git -C .perf/store rev-parse "refs/perf/store:$(folder_of HEAD)")
    rm -f ".perf/store/.git/objects/${id:0:2}/${id:2}"
    run_ok perf push
    assert_stderr "the folder is lost or damaged"
    clone other
    run_ok perf pull
    assert_jobs " | old"
}
