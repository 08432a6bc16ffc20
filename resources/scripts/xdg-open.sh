#!/bin/sh
# A sandbox's xdg-open. Like the real one it returns at once, so that a login can go on to wait for its callback.
case "${1-}" in
http://* | https://*) ;;
*)
    echo "xdg-open: a sandbox can only ask you to open http:// and https:// addresses" >&2
    exit 3
    ;;
esac
trap '' HUP
/run/paddock/bin/paddock-ask browser "$1" </dev/null >/dev/null 2>&1 &
