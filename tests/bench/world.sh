#!/bin/bash
# PID 1 of the benchmark's own namespaces. It makes a home and a web server, and runs bench.py as an ordinary user.
set -euo pipefail

if (($$ != 1)); then
    echo "run tests/bench/run.sh, which starts this in namespaces of its own" >&2
    exit 2
fi
uid=$1 top=$2 programs=$3 data=$4 tools=$5
shift 5
here=$(dirname "${BASH_SOURCE[0]}")
address=203.0.113.10
((uid != 0)) || uid=4242

chmod 755 "$top"
mkdir "$top"/{bin,test-bin,bench,checkout,home,tmp,site}
mount --bind -o ro "$programs" "$top/bin"
[[ ! -d $programs/../test-bin ]] || mount --bind -o ro "$programs/../test-bin" "$top/test-bin"
mount --bind -o ro "$here" "$top/bench"
mount --bind -o ro "$here/../.." "$top/checkout"

cover() {
    cat >"$top/${1##*/}"
    mount --bind "$top/${1##*/}" "$1"
}
printf '127.0.0.1 localhost\n%s site.example.test\n' "$address" | cover /etc/hosts
{ awk -F: -v id="$uid" '$3 != id' /etc/passwd && echo "bench:x:$uid:$uid::$top/home:/bin/bash"; } | cover /etc/passwd
{ awk -F: -v id="$uid" '$3 != id' /etc/group && echo "bench:x:$uid:"; } | cover /etc/group
ip link set lo up
ip address add "$address/32" dev lo
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start

cp -a "$data/npm/cache" "$top/home/.npm"
chown -R "$uid:$uid" "$top"/{home,tmp,site}
if [[ $(stat -c %u "$data/linux") != "$uid" ]]; then
    chown -hR "$uid:$uid" "$data/linux"
fi

# Without `container`, Firejail takes this PID namespace for a sandbox, and adds none.
setpriv --reuid "$uid" --regid "$uid" --clear-groups \
    env -i HOME="$top/home" USER=bench container=lxc LANG=C.UTF-8 TMPDIR="$top/tmp" PYTHONDONTWRITEBYTECODE=1 \
    PATH="$top/bin:$tools/prefix/bin:$tools/agents/codex/bin:$data/srt/bin:/usr/bin:/bin" \
    BENCH_TOP="$top" BENCH_DATA="$data" /usr/bin/python3 "$top/bench/bench.py" "$@"
