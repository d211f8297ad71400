#!/usr/bin/env bats
# Rules under `check:`, in the gate, the log and bisect. The job reports counts that a file gives.
# shellcheck disable=SC2016 # the variables are the config's

load helpers

# configure RULES [JOB KEYS]
configure() {
    write_config <<END
jobs:
  app:
    command: sh cost \$size
    matrix: {size: 100..3200}
    collectors: {regex: {pattern: '(.+)', metric: instructions, unit: count, runs: 2, warmup: 0}}
    check: {rules: [$1]}
    ${2-}
END
}

# commit_cost FORMULA: of n.
commit_cost() {
    commit_file cost "n=\$1; echo \$(($1))"
}

@test "a class rule is watched by check, the log and bisect" {
    configure '{metric: instructions, class: linear}, {name: nothing, ignore: true}'
    commit_cost '1000000 * n'
    commit_file other 1
    commit_cost '1000000 * n + n * n'
    commit_file other 2
    run_ok perf check HEAD~3 HEAD~2
    assert_output ":6: the rule for name 'nothing' and metric '*' matches no series of app"
    run_status 1 perf check HEAD~2 HEAD~ --json
    assert_json '.changes[0].breach' 'quadratic, where the limit is linear'
    run_status 1 perf check
    assert_output 'quadratic, where the limit is linear, as on the old side'
    run_ok perf bisect HEAD~3 HEAD --json
    assert_output "$(git rev-parse HEAD~)"
    run_ok perf collect HEAD~3..HEAD
    run_ok perf log -n 3 --json
    assert_json '[.commits[].results[0] | [.verdict, .breach != null]]' \
        '[["unchanged",true],["regression",true],[null,false]]'
}

@test "thresholds, budgets and ignore apply to the stored history at once" {
    configure ''
    commit_cost '1000 * n'
    commit_cost '1050 * n'
    perf collect HEAD~ &>/dev/null
    perf collect HEAD &>/dev/null
    local rule status verdict
    while IFS='|' read -r rule status verdict; do
        configure "$rule"
        run_status "$status" perf check --stored
        run_ok perf log -n 1 --json
        assert_json '.commits[0].results[0].verdict' "$verdict"
    done <<'END'
|1|regression
{name: "a*", threshold: 10%}|0|unchanged
{threshold: 10%}, {metric: instructions, threshold: 2%}|1|regression
{threshold: 10%, max: 3.3M}|1|regression
{threshold: 10%, max: 3_400_000, min: 3000k}|0|unchanged
{threshold: 10%, min: 4e6}|1|unchanged
{ignore: true}|3|null
END
}

@test "a rule that cannot be meant is refused, with its line" {
    local rule message
    while IFS='|' read -r rule message; do
        configure "$rule"
        run_status 2 perf collect --dry-run
        assert_stderr 'config.yml:6' "$message"
    done <<'END'
{name: x}|does nothing
{treshold: 5%}|did you mean 'threshold'
{max: 5 parsecs}|expected an amount
{max: 1MB, min: 2MB}|nothing could pass
{class: power}|named class
{ignore: true, max: 1}|both ignore
wall|a list of maps
END
}

@test "a job's since skips older commits, and was carries its history over a rename" {
    configure ''
    commit Old
    commit_cost '1000 * n'
    git tag v1
    sed -i 's/  app:/  late:/' .perf/config.yml
    echo '    since: v1' >>.perf/config.yml
    run_status 3 perf check
    assert_output "late regex: new: on the old side, the commit is older than the job's 'since'"
    configure '' 'since: v1'
    run_ok perf collect HEAD~ --json
    assert_json '[.too_old, .failed]' '[1,0]'
    run_ok perf collect HEAD
    sed -i 's/  app:/  next:/; s/sh cost/sh .\/cost/' .perf/config.yml
    commit_cost '2000 * n'
    run_ok perf collect HEAD
    run_status 1 perf check --stored
    assert_output 'nothing could be compared' "under the new job's 'was'"
    echo '    was: [app]' >>.perf/config.yml
    run_status 1 perf check --stored --json
    assert_json '[.changes[0].ratio | round]' '[2]'
    run_ok perf log -n 2 --json
    assert_json '[.commits[].results[0] | [.job, .verdict]]' '[["next","regression"],["next",null]]'
    configure '' 'since: v9'
    run_status 2 perf collect HEAD
    assert_stderr "'since' of job 'app'" v9
}

@test "a count that was stored under a loose threshold is judged by today's" {
    configure '{threshold: 20%}'
    commit_cost '1000 * n'
    perf collect &>/dev/null
    commit_cost '1150 * n'
    perf collect &>/dev/null
    local check
    for check in '{}=regression' '{threshold: 18%}=unchanged' '{threshold: 10%}=regression'; do
        sed -i "s/check: .*/check: ${check%=*}/" .perf/config.yml
        run_ok perf log -n 1 --json
        assert_json '.commits[0].results[0].verdict' "${check#*=}"
    done
}

@test "the log weighs a count's class against its cost as the gate does" {
    configure ''
    local cost
    for cost in 'n * n' '200 * n' 'n * n / 32'; do
        commit_cost "$cost"
        run_ok perf collect
    done
    run_ok perf check --stored HEAD~2 HEAD~
    run_status 1 perf check --stored
    run_ok perf log --json
    assert_json '[.commits[].results[0] | [.verdict, .class_change.from]]' \
        '[["regression","linear"],["improvement","quadratic"],[null,null]]'
    run_ok perf collect --force HEAD~
    assert_output "2.0x at n = 100"
}
