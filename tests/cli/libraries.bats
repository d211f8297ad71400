# A program that would load an installed copy of the library that its build made.
# shellcheck disable=SC2016,SC2154 # $ORIGIN is the loader's, and bats sets stderr
load helpers

setup() {
    common_setup
    write_file own.c <<<'int own(void) { return 0; }'
    write_file app.c <<<'int own(void); int main(void) { return own(); }'
    mkdir "$TMPDIR/installed"
    cc -shared -fPIC own.c -o "$TMPDIR/installed/libown.so"
}

# configure RPATH COMMAND [JOB KEYS]
configure() {
    write_script make <<<"mkdir -p lib && cp '$TMPDIR/installed/libown.so' lib &&
        cc app.c -Llib -lown -Wl,--enable-new-dtags,-rpath,'$1' -o app"
    write_config <<<"{build: ./make, jobs: {app: {command: '$2', collectors: {time: {runs: 1}}, ${3-}}}}"
    commit
}

@test "collect and check warn when the built library is not the one that loads" {
    configure "$TMPDIR/installed" './app >/dev/null'
    run_ok perf collect
    assert_stderr "./app looks for libown.so elsewhere" "LD_LIBRARY_PATH: ./lib}"
    commit
    run --separate-stderr perf check --budget 1ms
    assert_output "./app looks for libown.so elsewhere"
}

@test "an rpath or LD_LIBRARY_PATH that leads to the built library gets no warning" {
    configure '$ORIGIN/lib' ./app
    run_ok perf collect
    refute_contains "$output$stderr" libown
    configure "$TMPDIR/installed" ./app 'env: {LD_LIBRARY_PATH: ./lib}'
    run_ok perf collect
    refute_contains "$output$stderr" libown
    configure "$TMPDIR/installed" 'LD_LIBRARY_PATH=lib ./app'
    run_ok perf collect
    refute_contains "$output$stderr" libown
}
