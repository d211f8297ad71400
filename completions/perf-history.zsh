#compdef perf-history perf
# Completion of perf and perf-history in zsh. `perf complete --help` tells the protocol.

# The word perf may be Linux perf, which knows nothing of this.
local program=${commands[perf-history]:-${(Q)words[1]}} word=$PREFIX line name result=1
local -a lines described
[[ $compstate[quote] == \' ]] || word=${(Q)word}
lines=("${(@f)$(command $program complete -- "${(@Q)words[2,CURRENT-1]}" "$word" 2>/dev/null)}")

for line in $lines[2,-1]; do
    name=${${${line%%$'\t'*}//\\/\\\\}//:/\\:}
    line=${line#*$'\t'}
    described+=("$name${line:+:$line}")
done
_describe -t values perf described && result=0

[[ $lines[1] != (files|folders) ]] || compset -P 1 '--*='
case $lines[1] in
files) _files && result=0 ;;
folders) _files -/ && result=0 ;;
linux-perf) if (($+functions[_perf])); then _perf; else _default; fi && result=0 ;;
esac
return result
