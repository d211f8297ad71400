# Functions that the tests, the benchmarks and the demo share. Set PROJECT_ROOT, then source this.

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 2
}

# Prints the comment that opens the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# Drops what an outer make, git hook or shell would otherwise pass on to the programs we run.
forget_caller() {
    # shellcheck disable=SC2046 # a list of names
    unset $(git rev-parse --local-env-vars) MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES \
        CMAKE_GENERATOR CMAKE_BUILD_TYPE CMAKE_BUILD_PARALLEL_LEVEL CDPATH \
        PERF_STORE PERF_MACHINE PERF_HOOK PAGER GIT_PAGER NO_COLOR COLUMNS
}

# isolate_git HOME NAME EMAIL: from here on git sees none of the user's settings or hooks, and
# perf takes no turns with other repositories.
isolate_git() {
    unset "${!GIT_@}" "${!XDG_@}" EMAIL
    export HOME=$1 GIT_CONFIG_NOSYSTEM=1 PERF_TURN=repository
    mkdir -p "$HOME"
    cat >"$HOME/.gitconfig" <<EOF
[user]
    name = $2
    email = $3
[init]
    defaultBranch = main
[advice]
    detachedHead = false
[gc]
    auto = 0
[maintenance]
    auto = false
EOF
}

# Empties the queue of the current repository, and returns once its worker has gone.
stop_worker() {
    perf status --cancel >/dev/null && timeout 60 perf status --wait >/dev/null
}

# build_project FOLDER TARGET [CMAKE OPTION...]: prints the build's output only if it fails.
build_project() {
    local folder=$1 target=$2 generator=() log
    shift 2
    if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    log=$({ cmake -S "$PROJECT_ROOT" -B "$folder" "${generator[@]}" "$@" &&
        cmake --build "$folder" --target "$target" --parallel "$(nproc)"; } 2>&1) && return
    printf '%s\n' "$log" >&2
    return 1
}

# use_perf PROGRAM: makes `perf` mean that program, for us and for git's hooks.
use_perf() {
    [[ -f $1 && -x $1 && ${1##*/} == perf ]] || die "$1 is not a program called perf"
    PATH=$(cd "$(dirname "$1")" && pwd):$PATH
}
