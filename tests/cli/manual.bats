# The manual pages and the config's JSON Schema.
# shellcheck disable=SC2016
load helpers

setup_file() {
    export MANUAL=$BATS_FILE_TMPDIR/manual
    SOURCE_DATE_EPOCH=1700000000 perf manual "$MANUAL"
}

# render PAGE: its text, on one line.
render() {
    mandoc -Tascii "$MANUAL"/man?/"$1".? | sed 's/.\x08//g' | tr -s ' \n' ' '
}

# schema_verdicts FILE...: prints "yes" or "no" for each.
schema_verdicts() {
    local python=python3
    [[ ! -d /usr/lib/python3/dist-packages/jsonschema ]] || python=/usr/bin/python3
    "$python" -c '
import json, sys, jsonschema, yaml
schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
for path in sys.argv[2:]:
    is_valid = jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(open(path)))
    print("yes" if is_valid else "no")' "$MANUAL/config.schema.json" "$@"
}

# both_say yes|no: perf and the schema agree on each line of stdin. One that is no whole config
# holds keys of a job.
both_say() {
    local line files=() verdicts i
    mkdir -p .perf && commit
    while IFS= read -r line; do
        [[ $line == '{'* ]] || line="{jobs: {a: {command: x, $line}}}"
        files+=("$TMPDIR/${#files[@]}.yml")
        tee "${files[-1]}" >.perf/config.yml <<<"$line"
        if perf collect --dry-run &>"$TMPDIR/said"; then
            [[ $1 == yes ]] || fail "perf accepts $line"
        else
            [[ $1 == no ]] || fail "perf refuses $line: $(<"$TMPDIR/said")"
        fi
    done
    mapfile -t verdicts < <(schema_verdicts "${files[@]}")
    for i in "${!files[@]}"; do
        [[ ${verdicts[i]} == "$1" ]] || fail "the schema does not say $1 to $(<"${files[i]}")"
    done
}

@test "the pages are clean, dated reproducibly, and have no name of Linux perf's" {
    run_ok mandoc -Tlint "$MANUAL"/man?/*
    assert_equal "$output" ""
    assert_equal "$(find "$MANUAL"/man? -type f ! -name 'perf-history[-.]*')" ""
    assert_contains "$(render perf-history)" 2023-11-14
    assert_contains "$(render perf-history-init)" "perf init --build make -- ./sort '\$size'"
}

@test "the pages have every option that help has" {
    while read -r heading name _; do
        [[ $heading == commands ]] && page=$name || page=$heading
        flags=$(perf help "$name" | sed -nE 's/^  (-., )?(--[][a-z-]+).*/\2/p')
        # import is both a command and a collector.
        [[ $name != import ]] || flags=--columns
        # shellcheck disable=SC2086
        assert_contains "$(render "perf-history-$page")" "$name" $flags
        seen+=" $name "
    done < <(perf help | awk '/^The .*:$/ { kind = substr($2, 1, length($2) - 1) }
        /^  / && kind { print kind, $1 }')
    assert_contains "$seen" " log " " time " " filter " " flame "
}

@test "the schema accepts the configs of the repository and the docs" {
    # Of the docs' blocks, those that are a whole config.
    awk -v folder="$TMPDIR" '/^```yaml/ { text = ""; inside = 1; next }
        /^```/ && inside { inside = 0
            if (text ~ /(^|\n)jobs:/ && text !~ /runs-on:/) printf "%s", text >(folder "/" ++n ".yml") }
        inside { text = text $0 "\n" }' "$PROJECT_ROOT"/README.md "$PROJECT_ROOT"/docs/*.md
    mapfile -t files < <(find "$TMPDIR" "$PROJECT_ROOT"/.per[fu]* -name store -prune -o -name '*.yml' -print)
    ((${#files[@]} > 10))
    mapfile -t verdicts < <(schema_verdicts "${files[@]}")
    for i in "${!files[@]}"; do
        [[ ${verdicts[i]} == yes ]] || fail "the schema refuses $(<"${files[i]}")"
    done
}

@test "the schema accepts the forms that perf accepts" {
    both_say yes <<'EOF'
{x-common: &c {timeout: 2m}, build: [make, -j, 2], jobs: {a: {<<: *c, command: true}}}
matrix: {size: [1e3, 1_500, 2000..8000, {from: 1, to: 9, step: 4}], n: {from: 1, to: 2}, b: x}
collectors: [memory, {time: {runs: "10", budget: 1.5 s}}], postprocessors: []
collectors: {time: }, postprocessors: [regression, regression], hook: "No", timeout: 30
check: {threshold: 5%, memory_threshold: 0.1}, env: {A: 1}, paths: [src, "!src/docs"], build: null
EOF
}

@test "the schema refuses what perf refuses" {
    both_say no <<'EOF'
{job: {a: {command: x}}}
{jobs: {a: {build: make}}}
{jobs: {"a[1]": {command: x}}}
{overlay: /etc, jobs: {a: {command: x}}}
comand: x
setup: {a: b}
hook: sometimes
timeout: soon
timeout: 0
env: {1A: x}
matrix: {root: [a]}
matrix: {size: big}
matrix: {size: [-1]}
matrix: {size: {from: 1}}
matrix: {size: {from: 1, to: 4, step: 1, times: 2}}
collectors: []
collectors: tim
collectors: [time, time]
collectors: {time: {run: 3}}
collectors: {time: {runs: 0}}
collectors: {time: {runs: 1.5}}
collectors: {import: {decimal: dash}}
postprocessors: [{regression: , filter: }]
postprocessors: {regression: {runs: 3}}
check: {treshold: 5%}
EOF
}
