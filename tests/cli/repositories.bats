#!/usr/bin/env bats
# The places, layouts and states that repositories are really in.
# shellcheck disable=SC2016 # the variables are the config's

load helpers
load repositories

@test "a linked worktree shares the store, which outlives it" {
    make_history
    git worktree add -q -b topic ../linked
    cd ../linked
    use_hook_here
    use_perf_here "3 4"
    cd "$REPO"
    git worktree remove --force ../linked
    run_ok perf log topic --json
    assert_json '[.commits[].results != []]' '[true,true,false,false]'
}

@test "the worktrees of a bare repository share a store" {
    make_history
    git clone -q --bare . ../bare.git
    cd ../bare.git
    run_status 2 perf log
    assert_stderr "bare repository" "git worktree add"
    git worktree add -q ../one main
    git worktree add -q --detach ../two main
    cd ../one
    use_hook_here
    use_perf_here "3 4"
    cd ../two
    assert_measured '[true,false,false]'
}

@test "a split index, a detached HEAD and a stash, at a path with spaces and accents" {
    new_repo "$BATS_TEST_TMPDIR/l'été: à Plzeň"
    git config core.splitIndex true
    commit_file "déjà vu/naïve file" same
    make_history "value déjà*/*"
    git checkout -q --detach
    echo stashed >value
    git stash -q
    use_hook_here "4 same"
    use_perf_here "3 same 4 same"
    echo edited >"déjà vu/naïve file"
    run_ok perf collect WORK
    assert_seen "4 edited"
}

@test "a merge and a rebase that have stopped at a conflict can go on" {
    make_history
    git checkout -q -b topic HEAD~1
    commit_file value other
    git checkout -q main
    run_ok perf init
    run_status 1 git merge topic
    use_perf_here "2 3"
    echo merged >value
    hooked commit -qam Merge
    assert_seen merged

    git checkout -q topic
    run_status 1 git rebase main~1
    use_perf_here "2 3"
    echo rebased >value
    git add value
    GIT_EDITOR=true hooked rebase --continue
    assert_seen rebased
}

@test "a sparse checkout with a sparse index is built in full, and never loses its store" {
    commit_file far/file outside
    make_history "value far/file"
    git sparse-checkout set --sparse-index near
    for command in init collect; do
        run_status 2 perf "$command"
        assert_stderr "git sparse-checkout add .perf"
    done
    git sparse-checkout add .perf
    use_hook_here "4 outside"
    use_perf_here "3 outside 4 outside"
    echo 5 >value
    run_ok perf collect WORK
    assert_seen "5 outside"
    rm .perf/.gitignore # git spares a folder with an untracked file
    git sparse-checkout set near
    [[ ! -e .perf ]]
    git sparse-checkout disable
    assert_measured '[true,true,false,false,false]'
}

@test "each project of a monorepo has its own jobs and history, once it is set up" {
    for name in "lib/one é" two colleague; do
        mkdir -p "$name"
        (cd "$name" && configure && echo "${name:0:3}" >value)
    done
    commit
    run_ok perf -C two init
    cd "lib/one é"
    use_hook_here "two 4"
    use_perf_here "lib 4"
    cd "$REPO/two"
    assert_measured '[true,false]'
    run_status 2 perf -C .. collect
    assert_stderr "(two, lib/one é)"
    mkdir ../new
    run_ok perf -C ../new init --here -- true
    [[ -e ../new/.perf/config.yml && ! -e ../.perf ]]
}

@test "the hook runs from core.hooksPath, and from each of Husky's layouts" {
    make_history
    git config core.hooksPath "$BATS_TEST_TMPDIR/shared hooks"
    use_hook_here
    # Since version 9, generated hooks in .husky/_ run the user's. Before, git ran those itself.
    write_script .husky/_/post-commit <<<'sh -e .husky/post-commit "$@"'
    for folder in .husky/_ .husky; do
        git config core.hooksPath "$folder"
        before=$(find .husky -type f -exec cksum {} +)
        run_ok perf init --json
        assert_equal "$(find .husky -type f -exec cksum {} +)" "$before"
        assert_json '.hooks[0].state' managed
        json '.hooks[0].line' | write_script .husky/post-commit
        commit_value "$folder"
        assert_seen "$folder"
    done
    # Up to version 4 it wrote into .git/hooks.
    git config --unset core.hooksPath
    write_script .git/hooks/post-commit <<<'. "$(dirname "$0")/husky.sh"'
    run_ok perf init --json
    assert_json '.hooks[0].state' managed
}

@test "a repository that was moved or copied keeps its history, and builds from its own files" {
    # As CMake does, the build remembers where its sources are.
    make_history built 'test -e source || pwd >source; cp "`cat source`/value" built'
    use_hook_here
    cp -a "$REPO" ../copy
    cd ../copy
    commit_value 5
    assert_seen 5
    mv ../copy ../moved
    cd ../moved
    use_perf_here "4 5"
    assert_measured '[true,true,false,false,false]'
}

@test "git clean and git gc lose nothing, and measuring goes on" {
    make_history
    echo 'overlay: [value]' >>.perf/config.yml
    commit
    use_hook_here
    git reset -q --hard HEAD~1
    git clean -qfdx
    git reflog expire --expire=now --all
    git gc -q --prune=now
    use_perf_here "3 3"
    git clean -qfdx
    git gc -q --prune=now
    assert_measured '[true,true,false,false]'
    commit_value 5
    assert_seen 5
}

@test "profiles follow every kind of squash and rebase that keeps the tree" {
    make_history
    git checkout -q -b topic
    use_hook_here
    commit_value 5
    assert_seen 5
    hooked rebase -q --force-rebase --signoff main
    assert_measured '[true,true,false,false,false]'
    git branch two-commits
    GIT_SEQUENCE_EDITOR="sed -i 2s/pick/fixup/" hooked rebase -qi main
    assert_measured '[true,false,false,false]'
    git reset -q --hard two-commits
    git reset -q --soft main
    hooked commit -qm "Squashed by hand"
    assert_measured '[true,false,false,false]'
    git checkout -q main
    git merge -q --squash two-commits
    hooked commit -qm "Squashed by a merge"
    assert_measured '[true,false,false,false]'
    assert_seen ""
    hooked commit -q --allow-empty -m "No rewrite"
    assert_seen 5
}

@test "a SHA-256 repository gets one sentence, and its commits succeed" {
    run_ok perf init
    git init -q --object-format=sha256 ../long
    cd ../long
    make_history
    for command in init collect log check status; do
        run_status 2 perf "$command"
        assert_matches "$stderr" $'^[^\n]*SHA-256[^\n]*$'
    done
    cp -r "$REPO/.git/hooks" .git/
    run_ok commit_file value 4
    assert_stderr SHA-256
}

@test "a reftable repository works, or says which git it needs" {
    if git init -q --ref-format=reftable ../table 2>/dev/null; then
        cd ../table
        make_history
        use_hook_here
        hooked commit -q --amend -m Reworded
        use_perf_here "3 4"
    else
        git config core.repositoryFormatVersion 1
        git config extensions.refStorage reftable
        run_status 2 perf init
        assert_stderr reftable "git 2.45"
    fi
}

@test "a renamed project is told that the hook no longer knows of it" {
    mkdir old && cd old
    make_history
    run_ok perf init --here
    cd .. && git mv old new && cd new
    run_ok perf status
    assert_output "The hook does not know of this project"
    run_ok perf status --json
    assert_json .hook false
    run --separate-stderr perf status --doctor
    assert_output "do not know of the project in new"
    run_ok perf init
    run_ok perf status --json
    assert_json .hook true
}
