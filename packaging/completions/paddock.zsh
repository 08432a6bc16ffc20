#compdef paddock
# Completion for paddock. The program itself says what can come next.

local -a found
found=(${(f)"$(paddock --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
case $found[1] in
:files) _files ;;
:command) _command_names -e ;;
*)
    found=(${${found//:/\\:}/$'\t'/:})
    _describe paddock found
    ;;
esac
