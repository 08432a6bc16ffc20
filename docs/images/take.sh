#!/bin/bash
# Takes the manual's screenshots from the running product, with the real Claude Code against a mock model.
#
#   docs/images/take.sh [FOLDER-OF-PROGRAMS [OUTPUT-FOLDER]]
#
# Everything happens in new namespaces that have no way out, with a made-up home and key. Needs claude on PATH, and
# xvfb, xdotool, imagemagick, iproute2, openssl, git, curl and python3; fonts-inter and fonts-jetbrains-mono give the
# look of the manual.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
bin=$(readlink -f "${1:-$here/../../build/bin}")
out=$(readlink -f "${2:-$here}")

if [[ $$ != 1 ]]; then
    claude=$(command -v claude)
    top=$(mktemp -d)
    trap 'chmod -R u+rwX "$top"; rm -rf "$top"' EXIT
    env -i HOME="$top/home" PATH="$bin:${claude%/*}:/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin" SHELL=/bin/bash \
        LANG=C.UTF-8 XDG_RUNTIME_DIR="$top" unshare --map-root-user --net --pid --mount-proc --kill-child \
        bash "$0" "$bin" "$out"
    exit
fi

# shellcheck source=docs/images/sample.sh
source "$here/sample.sh"

# Waits until a command succeeds.
await() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.2
    done
    echo "take.sh: gave up waiting for: $*" >&2
    exit 1
}

make_world() {
    mkdir -p "$HOME"
    ip link set lo up
    ip address add 203.0.113.10/32 dev lo
    printf '127.0.0.1 localhost\n203.0.113.10 api.anthropic.com docs.example.test\n' >~/hosts
    mount --bind ~/hosts /etc/hosts
    start_model "$here/../../tests/setup/agents" 203.0.113.10
    Xvfb -displayfd 3 -nolisten unix -noreset -screen 0 1280x800x24 3>~/display 2>/dev/null &
    await test -s ~/display
    DISPLAY=:$(<~/display)
    export DISPLAY
    await grep -q ready ~/web/log
}

prints() { paddock "${@:2}" | grep -q "$1"; }

# open_window THEME
open_window() {
    local window
    PADDOCK_THEME=$1 paddock-gui --sandbox retry &
    gui=$!
    await xdotool search --onlyvisible --name retry
    window=$(xdotool search --onlyvisible --name retry)
    xdotool windowmove "$window" 0 0 windowsize "$window" 1280 800
    xdotool windowfocus --sync "$window" mousemove 110 450 sleep 2
}

close_window() {
    kill "$gui"
    wait "$gui" || true
}

# shoot FILE KEY...: presses the keys, and takes the picture.
shoot() {
    xdotool key --delay 600 "${@:2}" sleep 4
    import -window root -strip "$out/$1"
}

make_world
make_project
echo '{"theme": "light"}' >~/.claude.json
paddock run --name csv-import -- sh -c 'echo "import csv" > src/reader.py' >/dev/null 2>&1
paddock run --detach --name retry --agent claude -- 'Make failed uploads retry' >/dev/null

await prints docs.example.test pending
open_window light
shoot window.png ctrl+1
shoot activity.png ctrl+4
request=$(paddock pending --json | python3 -c 'import json, sys; print(json.load(sys.stdin)[0]["id"])')
paddock approve "$request" --for 1h >/dev/null
await prints '"waiting_for_input": *true' ls --json
shoot turns.png ctrl+2
xdotool key ctrl+shift+n sleep 2 type 'Speed up the CSV import'
shoot new-sandbox.png End
close_window

paddock revoke "$request" >/dev/null
open_window dark
shoot changes.png ctrl+3 j j
paddock snapshot retry green >/dev/null
paddock fork retry jitter >/dev/null 2>&1
paddock exec retry -- sed -i 's/tries=4/tries=6/' src/backoff.py
shoot snapshots.png ctrl+2 sleep 2 key End Up Up
close_window
paddock daemon stop >/dev/null
