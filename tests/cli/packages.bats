#!/usr/bin/env bats
# scripts/install-packages, on a PATH that holds only stand-ins.
# shellcheck disable=SC2016 # the stand-ins expand their own variables

load helpers
# bats file_tags=plain-only

setup() {
    common_setup
    mkdir bin
    for program in bash env dirname sort; do
        ln -s "$(command -v "$program")" bin/
    done
    provide clang-format doxygen eslint jq
}

provide() {
    for program; do
        write_script "bin/$program" <<<'exit 0'
    done
}

# become_debian USER_ID: with an apt-get that knows no package until it has updated.
become_debian() {
    provide dpkg-query
    write_script bin/id <<<"echo $1"
    write_script bin/apt-get <<'EOF'
echo "$DEBIAN_FRONTEND $*" >>calls
case $* in *update) : >updated ;; *) test -e updated ;; esac
EOF
}

install_packages() {
    PATH=$PWD/bin "$PROJECT_ROOT/scripts/install-packages" "$@" </dev/null
}

@test "packages: only the missing ones are installed, after an update if need be" {
    become_debian 0
    run_ok install_packages lint
    assert_matches "$(tail -n 1 calls)" '^noninteractive .* install -y [a-z-]+ clang-tidy shellcheck$'
}

@test "packages: apt is left alone when nothing is missing" {
    become_debian 0
    provide clang-tidy shellcheck
    run_ok install_packages lint
    [[ ! -e calls ]]
}

@test "packages: without root or sudo, the command to run is printed" {
    become_debian 1000
    run_status 2 install_packages lint
    assert_stderr "as root, run: apt-get install clang-tidy shellcheck"
}

@test "packages: another system is told the names" {
    run_status 2 install_packages build
    assert_stderr cmake libgit2-dev
    run_status 2 install_packages biuld
    assert_stderr "unknown group 'biuld'"
}

@test "packages: the compiler finds headers wherever they lie, and an optional one may be missing" {
    provide c++ make cmake pkg-config git
    write_script bin/cc <<<'read -r line; [ "$line" = "#include <$HAS>" ]'
    for header in demangle.h libiberty/demangle.h; do
        HAS=$header run_ok install_packages build
        assert_stderr "without libomp-dev, so perf will not record OpenMP"
    done
    HAS=omp-tools.h run_status 2 install_packages build
    assert_matches "$stderr" 'try again: libiberty-dev$'

    become_debian 1000
    write_script bin/dpkg-query <<<'[ "$4" = libomp-dev ] || echo installed'
    run_ok install_packages build
    assert_stderr "without libomp-dev"
    write_script bin/id <<<'echo 0'
    run_ok install_packages build
    assert_matches "$(tail -n 1 calls)" ' install .* libomp-dev$'
}
