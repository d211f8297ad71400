# A job loads the shared library that its build made, and no installed copy.
# shellcheck disable=SC2016,SC2154 # $ORIGIN is the loader's, and bats sets stderr
load helpers

setup() {
    common_setup
    write_file own.c <<<'int own(void) { return STATUS; }'
    write_file app.c <<<'int own(void); int main(void) { return own(); }'
    mkdir "$TMPDIR/installed"
    cc -shared -fPIC -DSTATUS=7 own.c -o "$TMPDIR/installed/libown.so"
}

# configure LINK_FLAGS COMMAND [JOB KEYS] [MORE BUILDING]: the installed copy makes the run fail.
configure() {
    write_script make <<<"mkdir -p lib && cc -shared -fPIC -DSTATUS=0 own.c -o lib/libown.so &&
        cc app.c -Llib -lown $1 -o app && ${4-:}"
    write_config <<<"{build: ./make, jobs: {app: {command: '$2', collectors: {time: {runs: 1}}, ${3-}}}}"
    commit
}

@test "commands, scripts and setups load the built library, in collect and in check" {
    write_script wrapper <<<'top=$PWD; cd / && exec "$top/app"'
    export LD_LIBRARY_PATH=$TMPDIR/installed
    configure "" ./wrapper 'setup: ./app'
    run_ok perf collect
    configure "-Wl,--enable-new-dtags,-rpath,$TMPDIR/installed" ./app "" 'cp -r lib staged'
    run_ok perf collect
    refute_contains "$output$stderr" libown
    commit
    run --separate-stderr perf check --budget 1ms
    assert_output app
    refute_contains "$output$stderr" libown exited
}

@test "the job's own LD_LIBRARY_PATH goes first" {
    configure "" ./app "env: {LD_LIBRARY_PATH: $TMPDIR/installed}"
    run --separate-stderr perf collect
    assert_contains "$output$stderr" "exited with 7"
}

@test "a program's run path chooses between two builds of a library" {
    configure "-Wl,--enable-new-dtags,-rpath,'\$ORIGIN/z/lib'" ./app "" \
        "mkdir z && mv lib z && cp '$TMPDIR/installed/libown.so' ."
    run_ok perf collect
    refute_contains "$output$stderr" libown
}

@test "collect and check warn of an old-style rpath, which nothing outranks" {
    configure "-Wl,--disable-new-dtags,-rpath,$TMPDIR/installed" './app || true'
    run_ok perf collect
    assert_stderr "./app looks for libown.so elsewhere"
    commit
    run --separate-stderr perf check --budget 1ms
    assert_output "./app looks for libown.so elsewhere"
}

@test "a library that the commit holds does not replace the system's" {
    mkdir data
    cp "$TMPDIR/installed/libown.so" data/libother.so
    configure "" 'sh -c "./app && printenv LD_LIBRARY_PATH >$TMPDIR/path"'
    run_ok perf collect
    assert_matches "$(<"$TMPDIR/path")" '^[^:]*/lib$'
}
