# What the demo and the studies share. Set PROJECT_ROOT, then source this.
# shellcheck source=scripts/lib.bash
source "$PROJECT_ROOT/scripts/lib.bash"

find_or_build_perf() {
    if [[ -z ${PERF-} ]]; then
        # Without optimisation it is built in half the time, and it measures just as well.
        local build=${PERF_BUILD_DIR:-$PROJECT_ROOT/build}-demo
        echo "Building perf in $build"
        build_project "$build" perf -DCMAKE_BUILD_TYPE=None
        PERF=$build/perf
    fi
    use_perf "$PERF"
}
