# What the demo and the studies share. Set PROJECT_ROOT, then source this.
# shellcheck source=scripts/lib.bash
source "$PROJECT_ROOT/scripts/lib.bash"

find_or_build_perf() {
    if [[ -z ${PERF-} ]]; then
        local build=${PERF_BUILD_DIR:-$PROJECT_ROOT/build}
        echo "Building perf in $build"
        build_project "$build" all
        PERF=$build/perf
    fi
    use_perf "$PERF"
}
