# shellcheck disable=SC2016
load helpers

setup() {
    common_setup
    write_config <<'EOF'
build: touch ran
jobs:
  sort: {command: touch ran $b, matrix: {b: [quick, heap]}}
  "it's $(touch ran): odd": {command: touch ran}
EOF
    write_file 'my data.csv' <<<1
    write_file folder/file <<<1
    commit
    git tag v1.0 && git branch topic && git remote add upstream "$TMPDIR/none"
}

# offers EXPECTED WORD...: the first line and the words, joined by spaces.
offers() {
    assert_equal "$(perf complete -- "${@:2}" | cut -f1 | paste -sd ' ')" "$1"
}

# type_into START COMMAND...: types START and then some lines with tabs into a shell on a terminal.
# The function `perf` that START defines records the words that each line has become.
type_into() {
    local lines=('perf col\t' 'perf-history show fla\t --theme=da\t' 'perf log v1.0..to\t'
        'perf log --job it\t' 'perf log --job "it\t' 'perf log --job sort\\[b=q\t'
        'perf import my\t' 'perf export --output=my\t' 'perf site -o fo\tx' 'perf pull u\t')
    mkdir "$TMPDIR/bin" && ln -s "$(command -v perf)" "$TMPDIR/bin/perf-history"
    PATH=$TMPDIR/bin:$PATH TERM=xterm timeout 60 zsh -fc '
        zmodload zsh/zpty
        zpty shell "$1"
        zpty -w shell "$2; echo STAR\"\"TED" && zpty -r shell seen "*STARTED*"
        for line in "${@:3}"; do
            zpty -w shell "${(g::)line}" && zpty -r shell seen "*RECORDED*"
        done' typist "${*:2}" "$1" "${lines[@]}" 3>&-
    assert_equal "$(<"$TMPDIR/typed")" "$(
        cat <<'EOF'
<collect>
<show><flame><--theme=dark>
<log><v1.0..topic>
<log><--job><it's $(touch ran): odd>
<log><--job><it's $(touch ran): odd>
<log><--job><sort[b=quick]>
<import><my data.csv>
<export><--output=my data.csv>
<site><-o><folder/x>
<pull><upstream>
EOF
    )"
    [[ ! -e ran ]]
}

RECORD='record() { { printf "<%s>" "$@"; echo; } >>"$TMPDIR/typed"; echo RECOR""DED; }'
RECORD+='; perf() { record "$@"; }; perf-history() { record "$@"; }'

@test "commands, options and their values are offered" {
    offers "nothing collect compare" co
    offers "linux-perf" work
    offers "linux-perf" stat -
    offers "nothing --no-pager" log --no-p
    offers "nothing" show --vert
    offers "nothing --vertices" show graph --vert
    offers "nothing --threshold" check --thr
    offers "nothing junit" check --format j
    offers "nothing --color=auto --color=always" log --color=a
    offers "nothing hyperfine" import --format h
    offers "nothing" export --format h
    offers "nothing hyperfine" export --input-format h
    offers "nothing sort sort[b=quick] sort[b=heap]" -C folder log --job s
    offers "folders" -C ""
    offers "nothing config collect compare complexity" help co
}

@test "what a word may be follows from the command's usage" {
    offers "files topic table tree treemap timeline" show t
    offers "nothing table tree treemap timeline" show HEAD t
    offers "files topic" compare v1.0 t
    offers "nothing flame" compare v1.0 topic fl
    offers "nothing time topic" collect t
    offers "nothing topic" collect time t
    offers "files" collect time -- t
    offers "nothing filter" postprocess HEAD fil
    offers "nothing main...v1.0" check main...v
    offers "nothing WORK" check HEAD W
    offers "nothing" bisect a b ""
    offers "files" import a b ""
    offers "nothing upstream" fsck --repair ""
}

@test "completion is silent without a repository or a sound config" {
    write_config <<<'jobs: ['
    run_ok perf complete -- log --job ""
    assert_equal "$output$stderr" nothing
    cd "$TMPDIR"
    run_ok perf complete -- log --job ""
    assert_equal "$output$stderr" nothing
}

@test "bash completes" {
    type_into "source '$PROJECT_ROOT/completions/perf-history.bash'; $RECORD" bash --norc -i
}

@test "bash loads ours for perf, and leaves Linux perf's commands to its script" {
    folder=bash-completion/completions
    write_file "$TMPDIR/ours/$folder/perf.bash" <"$PROJECT_ROOT/completions/perf-history.bash"
    write_file "$TMPDIR/theirs/$folder/perf" <<<'_perf() { COMPREPLY=("$(perf --list-cmds)"); }
        complete -F _perf perf'
    write_script "$TMPDIR/next/perf" <<<'echo "theirs $1"'
    PATH=$(dirname "$(command -v perf)"):$TMPDIR/next:$PATH XDG_DATA_DIRS=$TMPDIR/ours:$TMPDIR/theirs \
        run_ok bash -c 'source /usr/share/bash-completion/bash_completion
        _completion_loader perf
        COMP_LINE="perf stat -" COMP_POINT=11 _perf_history perf - stat
        echo "${COMPREPLY[*]}" && complete -p perf'
    assert_output "theirs --list-cmds" "-F _perf_history perf"
}

@test "zsh completes" {
    write_file "$TMPDIR/zsh/_perf-history" <"$PROJECT_ROOT/completions/perf-history.zsh"
    type_into "fpath=(\$TMPDIR/zsh \$fpath); autoload compinit; compinit -uD; $RECORD" zsh -fi
}

@test "fish completes" {
    for name in perf perf-history; do
        write_file "$TMPDIR/fish/$name.fish" <"$PROJECT_ROOT/completions/perf-history.fish"
    done
    # Without this folder, fish starts to read every manual page in the background.
    export XDG_DATA_HOME=$TMPDIR/data
    mkdir -p "$XDG_DATA_HOME/fish/generated_completions"
    type_into 'set fish_complete_path $TMPDIR/fish; set fish_autosuggestion_enabled 0
        for name in perf perf-history; function $name
        begin; printf "<%s>" $argv; echo; end >>$TMPDIR/typed; echo RECOR""DED; end; end' fish -i
}
