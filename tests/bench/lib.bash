# What the benchmarks share. Sourcing this enters an empty scratch folder, with git isolated. The
# script then exits with 1 if a target was missed, and with 2 if it could not measure.
#
# tests/bench/run puts `perf` on PATH. A NAME_bench.c is built as $BENCH_BUILD/tests/NAME_bench.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
PROJECT_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib.bash
source "$PROJECT_ROOT/scripts/lib.bash"
[[ -n ${BENCH_BUILD-} ]] || die "start me with tests/bench/run"

missed=0
SCRATCH=$(mktemp -d)
isolate_git "$SCRATCH/home" Bench bench@example.invalid
cd "$SCRATCH"

finish() {
    local status=$? folder
    for folder in "$SCRATCH"/*/.perf; do
        [[ ! -d $folder ]] || (cd "$folder/.." && stop_worker) &>/dev/null || true
    done
    rm -rf "$SCRATCH"
    exit $((status == 0 ? missed : 2))
}
trap finish EXIT

# median FILE: of one number a line.
median() {
    jq -es 'sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2' "$1"
}

# time_ms RUNS COMMAND [HYPERFINE OPTION...]: prints the wall time of each run. There is no shell.
time_ms() {
    hyperfine -N --style none --runs "$1" --export-json "$SCRATCH/times.json" "${@:3}" "$2" \
        2>"$SCRATCH/times.log" || die "cannot time '$2': $(<"$SCRATCH/times.log")"
    jq '.results[0].times[] * 1000' "$SCRATCH/times.json"
}

# peak_mb COMMAND...
peak_mb() {
    /usr/bin/time -f %M -o "$SCRATCH/peak" "$@" >/dev/null
    jq '. * 1024 / 1e6' "$SCRATCH/peak"
}

# alternate ROUNDS OURS PEER: calls two functions that print samples in turns, so that drift hits
# both alike, and sets `ours` and `peer` to their medians.
alternate() {
    local round
    rm -f "$SCRATCH"/{ours,peer}.samples
    for ((round = 0; round < $1; round++)); do
        ((round % 2 == 0)) || "$3" >>"$SCRATCH/peer.samples"
        "$2" >>"$SCRATCH/ours.samples"
        ((round % 2 == 1)) || "$3" >>"$SCRATCH/peer.samples"
    done
    ours=$(median "$SCRATCH/ours.samples")
    peer=$(median "$SCRATCH/peer.samples")
}

# report WHAT UNIT PEER_NAME TARGET: prints `ours` beside `peer`. TARGET is a jq condition on ours,
# peer and ratio, such as 'ratio <= 1.3'.
report() {
    local ratio verdict
    ratio=$(jq -n "$ours / $peer")
    verdict=$(jq -nr "def ours: $ours; def peer: $peer; def ratio: $ratio;
        if $4 then \"met\" else \"MISSED\" end")
    [[ $verdict == met ]] || missed=1
    printf '%s: ours %.3f %s, %s %.3f %s, ratio %.2f; target %s: %s\n' \
        "$1" "$ours" "$2" "$3" "$peer" "$2" "$ratio" "$4" "$verdict"
}
