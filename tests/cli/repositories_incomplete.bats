#!/usr/bin/env bats
# Repositories whose files are partly elsewhere: submodules, shallow and partial clones, and LFS.

load helpers
load repositories

# lib, and lib/deep within it, whose files say 1 in the last commit but one and 2 in the last.
make_nested_submodules() {
    new_repo "$BATS_TEST_TMPDIR/deep"
    commit_file value deep1
    new_repo "$BATS_TEST_TMPDIR/lib"
    git submodule -q add ../deep
    commit_file value lib1
    cd "$REPO" || return
    configure "value lib/value lib/deep/value"
    git submodule -q add --name "the.library" ../lib
    git submodule -q update --init --recursive
    commit_file value 1
    (cd lib/deep && commit_file value deep2)
    (cd lib && commit_file value lib2)
    commit_file value 2
    rm -rf ../lib ../deep
}

@test "nested submodules come from local objects, also in a worktree that has none" {
    make_nested_submodules
    use_perf_here "1 lib1 deep1 2 lib2 deep2"
    echo edited >lib/value
    run_ok perf collect WORK
    assert_stderr "changes in the submodule lib are left out"
    assert_seen "2 lib2 deep2"
    git worktree add -q --detach ../linked
    cd ../linked
    use_hook_here "4 lib2 deep2"
}

@test "an overlay brings today's submodule to old commits, and is refused where git cannot read it" {
    make_nested_submodules
    sed -i '1i overlay: [lib]' .perf/config.yml
    use_perf_here "1 lib2 deep2 2 lib2 deep2"

    git init -q other
    (cd other && commit_file value 1)
    echo /other >>.git/info/exclude
    for path in other lib/value; do
        sed -i "1s|.*|overlay: [$path]|" .perf/config.yml
        run_status 2 perf collect --force
        assert_stderr "no file of the overlay $path"
        run_ok perf init
        commit_value "$path"
        assert_output "no file of the overlay $path"
    done
}

@test "a submodule that has since been removed is filled in, and a missing commit is named" {
    make_nested_submodules
    git rm -q lib
    commit
    run_ok perf collect HEAD~2
    assert_seen "1 lib1 deep1"
    git checkout -q HEAD~1
    git update-index --cacheinfo "160000,$(git rev-parse HEAD),lib"
    git commit -qm "Not fetched"
    run_status 2 perf collect
    assert_stderr "submodule lib" "lacks the commit $(git rev-parse HEAD~1)"
}

@test "a project that is itself a submodule is measured" {
    make_history
    new_repo ../outer
    git submodule -q add "$REPO" inner
    cd inner
    use_hook_here
    use_perf_here "3 4"
}

@test "a shallow clone works down to its edge, and says what lies beyond" {
    make_history
    git clone -q --depth 1 "file://$REPO" ../shallow
    cd ../shallow
    use_hook_here
    use_perf_here "3 4"
    for words in "collect HEAD~2" "collect HEAD~2.." "log HEAD~2.." "check HEAD~2" "bisect HEAD~2 HEAD"; do
        # shellcheck disable=SC2086 # several words
        run_status 2 perf $words
        assert_stderr "git fetch --unshallow"
    done
}

@test "in a partial clone, collect fetches what is missing and a hook does not" {
    commit_file far/file outside
    make_history "value far/file"
    git config uploadpack.allowFilter true
    git clone -q --filter=blob:none --sparse "file://$REPO" ../partial
    cd ../partial
    git sparse-checkout add .perf
    git config remote.origin.uploadpack "echo fetch >>'$SEEN'; git-upload-pack"
    run_ok perf init
    echo 4 >value
    git commit -qam Four 3>&- 4>&-
    run perf status --wait
    assert_output "partial clone lacks files" "run 'perf collect'"
    assert_seen ""

    git config --unset remote.origin.uploadpack
    mv "$REPO" "$REPO.away"
    run_status 2 perf collect
    assert_stderr "partial clone lacks files" "remote"
    mv "$REPO.away" "$REPO"
    use_perf_here "3 outside 4 outside"
    commit_value 5
    assert_seen "5 outside"
}

@test "LFS files are checked out whole, and a hook downloads none" {
    git lfs install >/dev/null
    git lfs track value big >/dev/null
    commit_file big data
    make_history "value big"
    use_hook_here "4 data"
    use_perf_here "3 data 4 data"

    GIT_LFS_SKIP_SMUDGE=1 git clone -q "file://$REPO" ../pointers
    cd ../pointers
    run_ok perf init
    echo 5 >value
    git commit -qam Five 3>&- 4>&-
    run perf status --wait
    assert_output "lacks LFS files"
    assert_seen ""
    run_ok perf collect
    assert_seen "5 data"
}
