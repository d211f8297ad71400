#!/usr/bin/env bats
# The rule of the source layout, checked from the #include lines.

load helpers
# bats file_tags=plain-only

# plant FILE INCLUDE: checks a project of that one line.
plant() {
    rm -rf planted
    write_file "planted/$1" <<<"#include $2"
    run "$PROJECT_ROOT/scripts/check-layout" planted
}

assert_allowed() {
    plant "$1" "$2"
    assert_status 0
}

assert_refused() {
    plant "$1" "$2"
    assert_status 1
    assert_output "$1" "$3"
}

@test "layout: the project keeps its rule" {
    run_ok "$PROJECT_ROOT/scripts/check-layout"
}

@test "layout: a folder includes from itself and from lower rows" {
    assert_allowed src/store/a.c '"store/a.h"'
    assert_allowed src/store/a.c '"util/error.h"'
    assert_allowed src/store/a.c '<sys/stat.h>'
    assert_refused src/util/a.c '"store/a.h"' "lower rows"
    assert_refused src/stats/a.h '"svg/a.h"' "lower rows"
    assert_refused src/util/deep/a.c '<cli/a.h>' "lower rows"
    assert_refused src/util/a.c '"src/cli/a.h"' "lower rows"
    assert_refused src/util/a.c '"../cli/a.h"' "'..'"
}

@test "layout: plug-ins see neither the store nor one another" {
    assert_allowed views/a.c '"plugin/view.h"'
    assert_allowed views/a/draw.c '"views/a/a.h"'
    assert_allowed views/a.c '"views/a.h"'
    assert_refused views/a.c '"store/store.h"' "the store"
    assert_refused views/a.c '"history/history.h"' "lower rows"
    assert_refused views/a.c '"views/b.h"' "another plug-in"
    assert_refused views/a.c '"b.h"' "another plug-in"
    assert_refused views/a.c '"b/b.h"' "another plug-in"
    assert_refused collectors/a.c '"postprocessors/b/b.h"' "another plug-in"
}

@test "layout: what runs in the user's program includes nothing of ours" {
    assert_allowed collectors/runtime/a.c '"collectors/runtime/a.h"'
    assert_allowed collectors/a.c '"collectors/runtime/a.h"'
    assert_refused collectors/runtime/a.c '"util/alloc.h"' "libc alone"
    assert_refused include/a.h '"util/alloc.h"' "libc alone"
}

@test "layout: each library stays in its folders" {
    assert_allowed src/stats/a.c '<gsl/gsl_fit.h>'
    assert_refused postprocessors/a.c '<gsl/gsl_fit.h>' src/stats
    assert_refused src/cli/a.c '<yaml.h>' src/config
    assert_refused src/run/a.c '<git2.h>' src/vcs
    assert_refused src/run/a.c '"git2/oid.h"' src/vcs
}

@test "layout: a new folder must be given a row" {
    assert_refused src/novel/a.c '<stdio.h>' "no row"
    assert_refused src/a.c '<stdio.h>' "no row"
    assert_refused src/cli/a.c '"novel/a.h"' "no row"
}
