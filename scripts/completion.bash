# shellcheck shell=bash
# Tab completion of cudalab's commands, options, labs and finding ids. In ~/.bashrc:
#   source /path/to/cudalab/scripts/completion.bash

_cudalab() {
    local program=${1/#\~\//$HOME/}
    mapfile -t COMPREPLY < <("$program" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}

# Where cudalab offers nothing, bash offers files.
complete -o default -F _cudalab cudalab
