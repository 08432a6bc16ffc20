#!/bin/bash
# Takes the manual's screenshots from the running product.
#
#   docs/images/take.sh [FOLDER-OF-PROGRAMS [OUTPUT-FOLDER]]
#
# Everything happens in new namespaces, with a made-up home, a sample project and a local web server.
# Needs xvfb, xdotool, imagemagick, iproute2, git, curl and python3; fonts-inter and fonts-jetbrains-mono
# give the look of the manual.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
bin=$(readlink -f "${1:-$here/../../build/bin}")
out=$(readlink -f "${2:-$here}")

if [[ $$ != 1 ]]; then
    top=$(mktemp -d)
    trap 'chmod -R u+rwX "$top"; rm -rf "$top"' EXIT
    env -i HOME="$top/home" PATH="$bin:/usr/bin:/bin:/usr/sbin:/sbin" SHELL=/bin/bash LANG=C.UTF-8 \
        XDG_RUNTIME_DIR="$top" unshare --map-root-user --net --pid --mount-proc --kill-child \
        bash "$0" "$bin" "$out"
    exit
fi

# Waits until a command succeeds.
await() {
    for _ in $(seq 300); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    echo "take.sh: gave up waiting for: $*" >&2
    exit 1
}

make_world() {
    mkdir -p "$HOME/site"
    ip link set lo up
    ip address add 203.0.113.10/32 dev lo
    printf '127.0.0.1 localhost\n203.0.113.10 %s\n' \
        'packages.example.test api.example.test docs.example.test metrics.example.test' >"$HOME/hosts"
    mount --bind "$HOME/hosts" /etc/hosts
    head -c 3000000 /dev/zero >"$HOME/site/backoff.tgz"
    python3 -m http.server --directory "$HOME/site" 80 >/dev/null 2>&1 &
    Xvfb -displayfd 3 -nolisten unix -noreset -screen 0 1440x860x24 3>"$HOME/display" 2>/dev/null &
    await test -s "$HOME/display"
    DISPLAY=:$(<"$HOME/display")
    export DISPLAY
    await curl -sf localhost
}

make_project() {
    mkdir -p "$HOME/code/$1/src"
    cd "$HOME/code/$1"
    echo "# $1" >README.md
    cat >src/upload.py <<'END'
from client import put

MAX_BYTES = 20_000_000


def upload(name, body):
    """Sends one file, and returns its receipt."""
    reply = put(name, body)
    if not reply.ok:
        return None
    return reply.json()


def is_allowed(body):
    return len(body) <= MAX_BYTES
END
    cp "$here/sample-task.sh" task.sh
    git init -q
    git add .
    git -c user.name=Sample -c user.email=sample@example.test commit -qm 'Add uploads'
}

asked() { paddock pending --json | grep -q "$1"; }

# answer approve|deny HOST [OPTIONS]
answer() {
    local id
    await asked "$2"
    id=$(paddock pending --json | python3 -c 'import json, sys; print(json.load(sys.stdin)[0]["id"])')
    paddock "$1" "$id" "${@:3}" >/dev/null
}

# shoot THEME FILE SECONDS KEY...: opens the window, presses the keys, waits and takes the picture.
shoot() {
    PADDOCK_THEME=$1 paddock-gui --sandbox retry-uploads &
    local gui=$! window
    await xdotool search --onlyvisible --name retry-uploads
    window=$(xdotool search --onlyvisible --name retry-uploads)
    xdotool windowmove "$window" 0 0 windowsize "$window" 1440 860
    xdotool windowfocus --sync "$window" mousemove 1400 700 sleep 0.5 key --delay 300 "${@:4}" sleep "$3"
    import -window root -strip "$out/$2"
    kill "$gui"
    wait "$gui" || true
}

make_world
make_project data-tools
paddock run --name csv-import -- sh -c 'echo "import csv" > src/reader.py' >/dev/null 2>&1
make_project storefront
paddock run --detach --name retry-uploads --allow packages.example.test -- bash task.sh >/dev/null
paddock run --detach --name upgrade-deps -- bash >/dev/null
answer approve api.example.test --for 1h
answer deny metrics.example.test
await asked docs.example.test

shoot light window.png 25 ctrl+2
answer approve docs.example.test
shoot dark changes.png 2 ctrl+3 Down
paddock daemon stop >/dev/null
