# shellcheck shell=bash
# Completion for paddock. The program itself says what can come next.

_paddock() {
    local cur words cword found
    _get_comp_words_by_ref -n := cur words cword
    mapfile -t found < <(paddock --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null | cut -f1)
    case ${found[0]:-} in
    :files) compopt -o default ;;
    :command) mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
    *) COMPREPLY=("${found[@]}") ;;
    esac
}

complete -F _paddock paddock
