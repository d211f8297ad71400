# Completion of perf and perf-history in bash. `perf complete --help` tells the protocol.

# Splits the line into `words`, without quotes and without expanding anything. Sets `quote` to the
# quote left open, and `kept` to the part of the last word that lies before $2, which bash replaces.
_perf_history_split() {
    local line=$1 word='' begun='' escaped='' character i
    for ((i = 0; i < ${#line}; i++)); do
        ((i != ${#line} - ${#2})) || kept=$word
        character=${line:i:1}
        if [[ $escaped ]]; then
            word+=$character escaped=''
        elif [[ $character == \\ && $quote != "'" ]]; then
            escaped=1 begun=1
        elif [[ $character == "$quote" ]]; then
            quote=''
        elif [[ ! $quote && $character == [\"\'] ]]; then
            quote=$character begun=1
        elif [[ ! $quote && $character == [[:space:]] ]]; then
            [[ ! $begun ]] || words+=("$word")
            word='' begun=''
        else
            word+=$character begun=1
        fi
    done
    [[ $2 ]] || kept=$word
    words+=("$word")
}

_perf_history_offer() {
    local text=$1 special
    case $quote in
    \') text=${text//\'/"'\\''"} ;;
    \")
        for special in \\ \$ \` \"; do
            text=${text//"$special"/"\\$special"}
        done
        text=${text//!/'"\!"'}
        ;;
    *) [[ ! $text ]] || printf -v text %q "$text" ;;
    esac
    COMPREPLY+=("$text")
}

_perf_history_pass_on() {
    local folder folders
    IFS=: read -ra folders <<<"${XDG_DATA_DIRS:-/usr/local/share:/usr/share}"
    for folder in "${folders[@]}"; do
        if ! declare -F _perf >/dev/null && [[ -f $folder/bash-completion/completions/perf ]]; then
            # shellcheck source=/dev/null
            source "$folder/bash-completion/completions/perf"
            complete -F _perf_history perf
        fi
    done
    if declare -F _perf >/dev/null; then _perf "$@"; else compopt -o default; fi
}

_perf_history() {
    local words=() lines=() quote='' kept='' line program=perf-history
    COMPREPLY=()
    _perf_history_split "${COMP_LINE:0:COMP_POINT}" "$2"
    # The word perf may be Linux perf, which knows nothing of this.
    type -P "$program" >/dev/null || program=${words[0]}
    mapfile -t lines < <(command "$program" complete -- "${words[@]:1}" 2>/dev/null)
    for line in "${lines[@]:1}"; do
        line=${line%%$'\t'*}
        _perf_history_offer "${line:${#kept}}"
    done
    case ${lines[0]-} in
    linux-perf) _perf_history_pass_on "$@" ;;
    folders) compopt -o dirnames ;;
    files)
        compopt -o default
        # bash turns to files only when there is nothing else.
        ((${#COMPREPLY[@]} > 0)) || return 0
        for line in "${words[-1]}"*; do
            [[ ! -d $line ]] || line+=/
            [[ ! -e $line ]] || _perf_history_offer "${line:${#kept}}"
        done
        ;;
    esac
}

complete -F _perf_history perf-history perf
