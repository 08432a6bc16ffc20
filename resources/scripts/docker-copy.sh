# shellcheck shell=sh
# A Dockerfile's COPY, run in its context with nothing but the image's sh, cp and mkdir.
# Arguments: DESTINATION PATTERN...
to=$1
shift
IFS='
'
rules=
exceptions=
if [ -f .dockerignore ]; then
    mark=$(printf '\357\273\277')
    while IFS=$(printf ' \t\r') read -r rule || [ -n "$rule" ]; do
        rule=${rule#"$mark"} sign=-
        case $rule in
        '' | '#'*) continue ;;
        '!'*) rule=${rule#!} sign=+ exceptions=yes ;;
        esac
        rule=${rule#./}
        rule=${rule#/}
        rules=$rules$sign${rule%/}$IFS
    done <.dockerignore
fi

# matches PATTERN PATH: whether it matches the path, or a folder above it.
matches() {
    case $1 in
    '**') ;;
    '**/'*) matches "${1#*/}" "$2" || { [ "${2#*/}" != "$2" ] && matches "$1" "${2#*/}"; } ;;
    *)
        # shellcheck disable=SC2254 # It is a pattern.
        case ${2%%/*} in
        ${1%%/*}) [ "${1#*/}" = "$1" ] || { [ "${2#*/}" != "$2" ] && matches "${1#*/}" "${2#*/}"; } ;;
        *) false ;;
        esac
        ;;
    esac
}

# The last rule that matches decides.
is_ignored() {
    verdict=+
    set -f
    for rule in $rules; do
        ! matches "${rule#?}" "$1" || verdict=${rule%"${rule#?}"}
    done
    set +f
    [ "$verdict" = - ]
}

# copy_folder FROM TO: FROM is empty for the context itself, or ends in a slash.
copy_folder() {
    for entry in "$1"* "$1".[!.]* "$1"..?*; do
        if [ -d "$entry" ] && [ ! -L "$entry" ]; then
            if is_ignored "$entry"; then
                [ -n "$exceptions" ] || continue
            else
                mkdir -p "$2/${entry##*/}" || return
            fi
            copy_folder "$entry/" "$2/${entry##*/}" || return
        elif { [ -e "$entry" ] || [ -L "$entry" ]; } && ! is_ignored "$entry"; then
            { [ -d "$2" ] || mkdir -p "$2"; } && cp -Pp "./$entry" "$2/" || return
        fi
    done
}

for pattern; do
    found=
    for from in $pattern; do
        path=${from#./}
        path=${path%/}
        [ "$path" != . ] || path=
        if [ ! -d "$from" ]; then
            ! is_ignored "$path" || continue
            mkdir -p "${to%/*}/" && cp -p "$from" "$to"
        elif [ -z "$rules" ]; then
            mkdir -p "$to" && cp -RPp "$from/." "$to"
        else
            mkdir -p "$to" && copy_folder "${path:+$path/}" "$to"
        fi || exit
        found=yes
    done
    [ -n "$found" ] || { echo "COPY: .dockerignore leaves out $pattern" >&2 && exit 1; }
done
