# Long histories for the benchmarks. Source it after lib.bash.

# make_history FOLDER COMMITS [RUNS]: a repository with the job `work`, and a store that has one
# profile of RUNS runs (10) for each commit, from the machine `bench`. Each lies in one pack.
# With $MERGE_EVERY, one commit in so many merges a branch of those between.
make_history() (
    export MALLOC_TRIM_THRESHOLD_=100000000 # or zlib's memory goes back to the kernel after each object
    git init -q "$1"
    cd "$1" || exit
    awk -v commits="$2" -v every="${MERGE_EVERY:-0}" -v branch="$(git symbolic-ref HEAD)" 'BEGIN {
        for (number = 0; number < commits; number++) {
            printf "commit %s\nmark :%d\ncommitter Bench <bench@example.invalid> %d +0000\n", branch,
                number + 1, 1500000000 + number * 600
            printf "data <<END\nChange the file for the %dth time\nEND\n", number
            if (every && number > every && number % every == 0)
                printf "from :%d\nmerge :%d\n", number + 1 - every, number
            printf "M 100644 inline file\ndata <<END\n%d\nEND\n", number
        }
    }' | git -c fastimport.unpackLimit=0 fast-import --quiet
    git reset -q --hard
    mkdir .perf
    echo "jobs: {work: {command: /bin/true, collectors: {time: {runs: ${3:-10}}}}}" >.perf/config.yml
    perf init --no-hook >/dev/null
    git init -q .perf/store
    git log --reverse --format='%H %T %ct' | "$BENCH_BUILD/tests/history_bench" "${3:-10}" |
        git -C .perf/store -c fastimport.unpackLimit=0 fast-import --quiet --depth=0
)
