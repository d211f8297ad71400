#!/usr/bin/env bats
# Moving from Perun and back, and folded stacks.

load helpers

# perun_profile POWER: the sort takes n^POWER microseconds.
perun_profile() {
    jq -n --argjson power "$1" '[range(1; 41) * 100] as $sizes | {
        header: {cmd: "./sort", type: "mixed", units: {"mixed(time delta)": "us"}},
        collector_info: {name: "complexity"},
        resource_type_map: {"s#0": {uid: "sort", type: "mixed", subtype: "time delta"}},
        resources: {"s#0": {"structure-unit-size": $sizes, amount: $sizes | map(pow(.; $power))}}}'
}

# register COMMIT POWER: what `perun add` leaves behind.
register() {
    local id=$2$2${1:2}
    mkdir -p .perun/jobs ".perun/objects/${1:0:2}" ".perun/objects/${id:0:2}"
    perun_profile "$2" |
        perl -MCompress::Zlib -0777 -ne 'print compress("profile mixed " . length . "\0$_")' \
            >".perun/objects/${id:0:2}/${id:2}"
    perl -e 'print pack("a4 V3 H40 Z*", "pidx", 1, 1, 1500000000, shift, "a.perf")' "$id" \
        >".perun/objects/${1:0:2}/${1:2}"
}

@test "a .perun folder becomes a history, without the commits that are gone" {
    commit First
    commit Second
    register "$(git rev-parse HEAD^)" 1
    register "$(git rev-parse HEAD)" 2
    register 0123456789abcdef0123456789abcdef01234567 3
    run_ok perf import .perun
    assert_stderr "skipped 1 profile of commits"
    run_ok perf log --json
    assert_json '[.commits[].results[].class]' '["quadratic","linear"]'
    run_ok perf import .perun --json
    assert_json '[.stored, .known]' '[0,2]'
}

@test "an object past the limit is refused, packed or unpacked" {
    commit
    local head object
    head=$(git rev-parse HEAD)
    register "$head" 1
    object=.perun/objects/11/${head:2}
    # One piece that unpacks to 1 MiB, a thousand times.
    perl -MCompress::Zlib -e '$z = deflateInit(); for (0, 1) {
        $piece[$_] = ($z->deflate("x" x 2**20))[0] . ($z->flush(Z_FULL_FLUSH))[0] }
        print $piece[0], $piece[1] x 1000' >"$object"
    run_status 2 run_capped 900 perf import .perun
    assert_stderr "unpacks to more than the limit of 256 MiB; take it out"
    truncate -s 100G "$object"
    run_status 2 run_capped 200 perf import .perun
    assert_stderr "larger than the limit of 256 MiB"
}

@test "a profile goes to its origin, and is exported with it" {
    commit First
    commit Second
    origin=$(git rev-parse HEAD^)
    perun_profile 1 | jq --arg origin "$origin" '.origin = $origin' | perf import -
    run_ok perf export HEAD^ -o back.perf
    run_ok perf show back.perf --json
    assert_json '.profiles[0] | [.commit, .job, .series[0].total]' "[\"$origin\",\"sort\",82000000]"
}

@test "folded stacks come out as they went in" {
    commit First
    stacks=$'main 1\nmain;read(int, int) 2.5'
    perf import - <<<"$stacks"
    run_ok perf export --format folded
    assert_equal "$output" "$stacks"
}
