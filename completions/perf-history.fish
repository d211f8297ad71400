# Completion of perf and perf-history in fish. `perf complete --help` tells the protocol.

function __perf_history_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct | string unescape)
    # The word perf may be Linux perf, which knows nothing of this.
    set -l program (command -s perf-history; or command -s -- $words[1]); or return
    set -l lines ($program complete -- $words[2..] "$word" 2>/dev/null)
    string join \n -- $lines[2..]

    set -l option (string match -r -- '^--[^=]*=' "$word")
    set -l path (string replace -r -- '^--[^=]*=' '' "$word")
    switch "$lines[1]"
        case files linux-perf
            string join \n -- "$option"(__fish_complete_path "$path")
        case folders
            string join \n -- "$option"(__fish_complete_path "$path" | string match -r '.*/(?:\t.*)?$')
    end
end

# The file is installed under the name of each command.
complete -c (status basename | string replace .fish '') -f -a '(__perf_history_complete)'
