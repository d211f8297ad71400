# perf status --doctor, on a mock /proc and /sys.

load helpers

CPU=sys/devices/system/cpu
CLOCK=sys/devices/system/clocksource/clocksource0

setup() {
    common_setup
    export PERF_TEST_SYSTEM_ROOT=$BATS_TEST_TMPDIR/system
    PERF=$(realpath "$(command -v perf)")
    TOOLS=$BATS_TEST_TMPDIR/tools
    mkdir "$TOOLS" && ln -s "$(command -v git)" "$TOOLS"
}

# mock PATH LINE...
mock() {
    printf '%s\n' "${@:2}" | write_file "$PERF_TEST_SYSTEM_ROOT/$1"
}

mock_quiet_laptop() {
    mock proc/stat 'cpu  500 0 100 9399 0 0 0 1 400 0' cpu{0..3}' 1 2 3' 'intr 7'
    mock proc/loadavg '0.31 9.00 9.00 1/200 77'
    mock proc/meminfo 'MemTotal: 8000000 kB' 'MemAvailable: 4000000 kB' 'SwapTotal: 900 kB' 'SwapFree: 100 kB'
    mock proc/pressure/memory 'some avg10=0.00 avg60=0.10 avg300=9.00 total=1'
    mock proc/self/cgroup '0::/box/job'
    mock sys/fs/cgroup/box/job/cpu.max 'max 100000'
    mock $CPU/cpufreq/policy0/scaling_governor performance
    mock $CPU/cpufreq/policy1/scaling_governor performance
    mock $CPU/cpufreq/boost 0
    mock $CLOCK/current_clocksource tsc
    mock sys/class/power_supply/BAT0/type Battery
    mock sys/class/power_supply/BAT0/status Full
    mock sys/class/power_supply/mouse/type Battery
    mock sys/class/power_supply/mouse/scope Device
    mock sys/class/power_supply/mouse/status Discharging
}

# examine STATUS: with only $TOOLS on PATH.
examine() {
    run_status "$1" env PATH="$TOOLS" "$PERF" status --doctor --json
}

# assert_finding TOPIC LEVEL PART...: the parts are in its text or its cure.
assert_finding() {
    assert_contains "$(json ".findings[] | select(.topic == \"$1\" and .level == \"$2\") |
        \"\(.job): \(.text); \(.cure)\"")" "${@:3}"
}

assert_no_noise() {
    assert_json '[.findings[] | select(.level == "noise")]' '[]'
}

@test "doctor: a quiet machine has no noise, also outside a repository" {
    mock_quiet_laptop
    cd "$TMPDIR"
    examine 0
    assert_no_noise
    assert_json '[.findings[:7][].topic] | join(" ")' 'load frequency turbo power steal clock memory'
    assert_finding project note "not in a git repository"
    run_ok perf status --doctor
    assert_output "ok     load       0.31 over the last minute, on 4 processors" \
        "Found 0 faults and 0 sources of noise."
}

@test "doctor: each source of noise comes with its cure" {
    mock_quiet_laptop
    mock proc/loadavg '3.50 0.00 0.00 1/200 77'
    mock proc/stat 'cpu  500 0 100 8900 0 0 0 500 400 0' cpu{0..3}' 1 2 3'
    mock proc/meminfo 'MemTotal: 8000000 kB' 'MemAvailable: 1000 kB' 'SwapTotal: 900 kB' 'SwapFree: 100 kB'
    mock sys/fs/cgroup/box/cpu.max '150000 100000'
    mock sys/fs/cgroup/cpu.max '300000 100000'
    mock $CPU/cpufreq/policy0/scaling_governor powersave
    mock $CPU/cpufreq/boost 1
    mock $CLOCK/current_clocksource hpet
    mock $CLOCK/available_clocksource 'tsc hpet '
    mock sys/class/power_supply/BAT0/status Discharging
    examine 0
    assert_finding load noise 3.50 "stop other work"
    assert_finding frequency noise powersave "--governor performance"
    assert_finding turbo noise "echo 0 | sudo tee /$CPU/cpufreq/boost"
    assert_finding power noise "plug the machine in"
    assert_finding steal noise 5.0% "dedicated cores"
    assert_finding quota noise "1.5 of the 4 processors" --cpuset-cpus
    assert_finding clock noise hpet "echo tsc"
    assert_finding memory noise "begun to swap" "close other programs"
    run_ok perf status --doctor
    assert_output "cure: plug the machine in" "8 sources of noise"
}

@test "doctor: other kernels' files are understood" {
    mock $CPU/intel_pstate/no_turbo 0
    mock sys/fs/cgroup/cpu/cpu.cfs_quota_us 50000
    mock sys/fs/cgroup/cpu/cpu.cfs_period_us 100000
    mock proc/pressure/memory 'some avg10=0.00 avg60=12.00 avg300=0.00 total=1'
    mock $CLOCK/current_clocksource acpi_pm
    examine 0
    assert_finding turbo noise "echo 1 | sudo tee /$CPU/intel_pstate/no_turbo"
    assert_finding quota noise "0.5 of the 1 "
    assert_finding memory noise 12%
    assert_finding clock noise dmesg
}

@test "doctor: missing and garbled files say nothing" {
    examine 0
    assert_no_noise
    for file in proc/{stat,loadavg,meminfo,self/cgroup} sys/fs/cgroup/cpu.max; do
        mock "$file" 'cpu x 0::/'
    done
    mock sys/fs/cgroup/cpu/cpu.cfs_quota_us -1
    mock sys/fs/cgroup/cpu/cpu.cfs_period_us 100000
    examine 0
    assert_no_noise
    assert_json '.findings[0].topic' disk
}

@test "doctor: tools are missed only where a job needs them" {
    write_config <<<'jobs: {plain: {command: "true"}}'
    examine 0
    write_config <<'END'
jobs:
  counted: {command: a, collectors: [instructions]}
  hard: {command: a, collectors: {instructions: {source: hardware}}}
  built: {command: a, build: make all}
  traced: {command: a, build: ./build.sh, collectors: [complexity]}
  forked: {command: a, collectors: {parallel: {libomp: absent.so}}}
END
    export PERF_TEST_SOFTWARE_EVENT=9999 # there is no such event
    unset CC
    examine 2
    assert_finding valgrind fault counted: "apt install valgrind"
    assert_finding counter fault hard: perf_event_paranoid
    assert_finding build fault "built: make is not on PATH" "traced: no C or C++ compiler"
    assert_finding libomp note forked: libomp-dev
    for tool in valgrind make gcc; do write_script "$TOOLS/$tool" </dev/null; done
    examine 2
    assert_json '[.findings[] | select(.level == "fault").job]' '["hard"]'
}

@test "doctor: the config and the hooks, which it leaves as they are" {
    examine 0
    assert_finding config note "perf init"
    write_config <<<'jobs: {a: {comand: x}}'
    before=$(find . -printf '%p %s %T@\n')
    examine 2
    assert_equal "$(find . -printf '%p %s %T@\n')" "$before"
    assert_finding config fault config.yml:1 "did you mean 'command'"
    assert_finding hook note "post-commit is not installed" "perf init"

    write_config <<<'jobs: {a: {command: x}}'
    run_ok perf init
    examine 0
    assert_finding hook ok post-commit post-rewrite
    chmod -x .git/hooks/post-rewrite
    sed -i "s|^perf_program=.*|perf_program='/gone/it'\\\\''s perf'|" .git/hooks/post-commit
    examine 2
    assert_finding hook fault "calls /gone/it's perf, which is gone" "post-rewrite, which is not executable"
    run_ok perf init
    examine 0
    run_status 2 perf status --doctor --cancel
    assert_stderr "--doctor changes nothing"
}

@test "doctor: the installation" {
    ln -s "$PERF" "$TOOLS/perf"
    examine 0
    assert_finding path ok "this program"
    rm "$TOOLS/perf" "$TOOLS/git"
    write_script "$TOOLS/perf" <<<'echo perf version 6.1'
    examine 2
    assert_finding path note "tools/perf: Linux perf" "$PERF"
    assert_finding git fault "apt install git"

    cp "$PERF" "$TMPDIR/alone"
    write_script "$TOOLS/git" <<<'echo git version 2.9.5'
    PERF=$TMPDIR/alone
    TMPDIR=$TMPDIR/absent examine 2
    assert_finding git fault "2.9.5 is older than"
    assert_finding support fault perf-runner libperf-memory.so "install perf again"
    assert_finding disk fault "cannot write in" "set TMPDIR"
}
