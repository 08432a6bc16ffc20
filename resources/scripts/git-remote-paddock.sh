#!/bin/sh
# git-remote-paddock NAME URL: a sandbox's remote helper for the project's remotes. See docs/internals/remotes.md.
# It goes directly where the sandbox can. Otherwise the user's git fetches, and a push becomes a request.
# Nothing that it says is believed outside.
name=$1 url=${2-}
ask=/run/paddock/bin/paddock-ask
set -f

die() {
    printf 'paddock: %s\n' "$1" >&2
    exit 128
}

[ "${url:-$name}" != "$name" ] || die "this repository has no remote \"$name\""

# Sets $transport, and as far as it has them $host, $port and $path.
read_address() {
    transport=${url%%://*} host='' port='' path=''
    case $url in
    http://* | https://*)
        host=${url#*://} && host=${host%%/*} && host=${host##*@}
        port=80
        [ "$transport" = http ] || port=443
        case ${host##*]} in *:*) port=${host##*:} host=${host%:*} ;; esac
        return
        ;;
    file://* | ssh://* | git+ssh://* | ssh+git://*) ;;
    git://*) die "git:// does not work for a remote named \"$name\" here; give the remote another name" ;;
    *://*) exec git "remote-$transport" "$name" "$url" ;;
    esac
    while IFS='=' read -r key value; do
        case ${key#Diag: } in
        protocol) transport=$value ;;
        userandhost) host=$value ;;
        port) port=${value#NONE} ;;
        path) path=$value ;;
        esac
    done <<END
$(git fetch-pack --diag-url "$url" </dev/null)
END
}

# The host and port that a direct connection would go to.
destination() {
    to=${host##*@} at=${port:-22}
    if [ "$transport" = ssh ] && [ -f "$HOME/.ssh/config" ]; then
        settings=$(ssh -G ${port:+-p "$port"} -- "$host" 2>/dev/null </dev/null)
        to=$(printf '%s\n' "$settings" | sed -n 's/^hostname //p')
        at=$(printf '%s\n' "$settings" | sed -n 's/^port //p')
    fi
    case $to in
    \[*) ;;
    *:*) to=[$to] ;;
    esac
    printf '%s:%s' "$to" "$at"
}

# connect SERVICE [SSH-OPTION...]: becomes the connection that git itself would make.
connect() {
    service=${servpath:-$1}
    [ "$1" != git-upload-pack ] || [ "$(git config protocol.version)" = 0 ] || export GIT_PROTOCOL=version=2
    shift
    command="$service $(git rev-parse --sq-quote "$path" | cut -c2-)"
    ssh=${GIT_SSH_COMMAND:-$(git config core.sshCommand || git rev-parse --sq-quote "${GIT_SSH:-ssh}")}
    # shellcheck disable=SC2046
    unset $(git rev-parse --local-env-vars)
    [ "$transport" = ssh ] || exec sh -c "$command"
    case "$ssh " in
    ssh\ * | */ssh\ * | *[\'/]ssh\'\ *) set -- "$@" -o SendEnv=GIT_PROTOCOL ;;
    *) set -- ;;
    esac
    exec sh -c "$ssh"' "$@"' ssh "$@" ${port:+-p "$port"} "$host" "$command"
}

# can_connect SERVICE
can_connect() {
    [ "$route" != outside ] || return
    [ "$route" = foreign ] || printf 0000 | (connect "$1" -o BatchMode=yes) >/dev/null 2>&1
}

# A server that answers, but not in git's second protocol, makes the helper say "fallback".
can_read_over_http() {
    said=$(echo 'stateless-connect git-upload-pack' |
        GIT_TERMINAL_PROMPT=0 git -c protocol.version=2 "remote-$transport" "$name" "$url" 2>/dev/null) ||
        [ "$said" = fallback ]
}

is_push() {
    process=$PPID
    for _ in 1 2 3; do
        ! tr '\0' '\n' <"/proc/$process/cmdline" | grep -qx push || return 0
        process=$(sed -n 's/^PPid:[[:space:]]*//p' "/proc/$process/status")
    done 2>/dev/null
    return 1
}

# What the sandbox knows of the remote's branches, so that git can tell what a push would change.
list_for_push() {
    [ "$(git rev-parse --show-object-format)" = sha1 ] || echo ':object-format sha256'
    git for-each-ref --format='%(objectname) %(refname)' "refs/remotes/$name/" | while read -r id ref; do
        ref=${ref#"refs/remotes/$name/"}
        [ "$ref" = HEAD ] || printf '%s refs/heads/%s\n' "$id" "$ref"
    done
}

# push REFSPEC: reads the rest of the batch.
push() {
    targets=${1##*:}
    while read -r _ refspec && [ -n "$refspec" ]; do
        targets="$targets ${refspec##*:}"
    done
    # shellcheck disable=SC2086
    [ "$dry_run" = true ] || "$ask" git push "$url" $targets </dev/null >&2
    for target in $targets; do
        printf 'error %s only the user pushes, after a review in Paddock\n' "$target"
    done
}

write_order() {
    # shellcheck disable=SC2086
    printf 'want=%s\n' $wants
    # shellcheck disable=SC2086
    printf '%s\n' "depth=$depth" "relative=$relative" ${filter:+"filter=$filter"} $limits
    [ ! -f "$common/shallow" ] || sed 's/^/shallow=/' "$common/shallow"
    [ "$refetch" != true ] || return 0
    git for-each-ref --count=10000 --format='have=%(objectname)' refs/remotes
    git for-each-ref --count=10000 --format='have=%(objectname)' refs/heads refs/tags
    ! tip=$(git rev-parse -q --verify HEAD) || echo "have=$tip"
}

# Reads the answer to an order. The shallow commits change only once their objects are here.
take_pack() {
    added='' removed=''
    while read -r word id && [ "$word" != pack ]; do
        if [ "$word" = shallow ]; then added="$added $id"; else removed="$removed $id"; fi
    done
    [ "$word" = pack ] || return
    git index-pack --stdin ${filter:+--promisor} >/dev/null || return
    [ -n "$added$removed" ] || return 0
    (set -C && : >"$common/shallow.lock") || return
    # shellcheck disable=SC2086
    {
        printf '%s\n' $removed $removed
        { [ ! -f "$common/shallow" ] || cat "$common/shallow"; printf '%s\n' $added; } | sort -u
    } | sed '/^$/d' | sort | uniq -u >"$common/shallow.lock"
    if [ -s "$common/shallow.lock" ]; then
        mv "$common/shallow.lock" "$common/shallow"
    else
        rm -f "$common/shallow" "$common/shallow.lock"
    fi
}

# fetch ID: reads the rest of the batch.
fetch() {
    wants=$(echo "$1" && while read -r _ id _ && [ -n "$id" ]; do echo "$id"; done)
    common=$(git rev-parse --git-common-dir)
    write_order </dev/null | "$ask" git fetch "$url" | take_pack || exit 128
    # So that the search for unexported work knows that these are on the remote.
    printf '%s\n' "$wants" >>"$common/paddock-fetched"
}

read_address
# Git has only checked that "paddock" is allowed.
[ "$(git config "protocol.$transport.allow" || git config protocol.allow)" != never ] ||
    die "git's settings do not allow the transport $transport"
route=$("$ask" git route "$url" "$(destination)" </dev/null) || exit 128
case $transport:$route in
http*:foreign) exec git "remote-$transport" "$name" "$url" ;;
http*:either)
    if can_read_over_http; then
        git "remote-$transport" "$name" "$url" && exit
        ! is_push || "$ask" git push "$url" </dev/null >&2
        exit 128
    fi
    route=outside
    ;;
esac

depth=0 relative=false filter='' limits='' refetch='' dry_run='' servpath=''
while read -r verb first rest && [ -n "$verb" ]; do
    case $verb in
    capabilities) printf '%s\n' connect fetch push option object-format '' ;;
    option)
        rest=${rest#\"} && rest=${rest%\"}
        case $first in
        depth) depth=$rest ;;
        deepen-relative) relative=$rest ;;
        deepen-since) limits="$limits since=$(git rev-parse "--since=$rest" | cut -d= -f2)" ;;
        deepen-not) limits="$limits exclude=$rest" ;;
        filter) filter=$rest ;;
        refetch) refetch=$rest ;;
        dry-run) dry_run=$rest ;;
        servpath) servpath=$rest ;;
        esac
        echo ok
        ;;
    connect)
        if can_connect "$first"; then
            echo
            connect "$first"
        fi
        route=outside
        echo fallback
        ;;
    list)
        if [ "$first" = for-push ]; then list_for_push; else "$ask" git list "$url" </dev/null || exit 128; fi
        echo
        ;;
    fetch) fetch "$first" && echo ;;
    push) push "$first" && echo ;;
    *) die "git asked for \"$verb\", which a project's remote cannot do in a sandbox" ;;
    esac
done
