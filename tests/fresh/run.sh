#!/bin/bash
# Runs the README's two commands on a clone of HEAD in a new minimal Debian 12: installers/run.sh through
# sudo as an ordinary user, then tests/run.sh as root. It shows what installers/dependencies.txt lacks.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../installers/common.sh"
# shellcheck source=tests/debian_root.sh
source "$checkout/tests/debian_root.sh"

usage="usage, as root: tests/fresh/run.sh [CCACHE FOLDER]
  With a folder, ccache is installed too; it starts with a copy of that cache and adds its results to it."

if [[ ${1:-} == -* || $# -gt 1 || $EUID != 0 ]]; then
    die "$usage"
fi
cache=${1:+$(realpath --canonicalize-existing "$1")}
install_groups fresh

work=$(mktemp -d "${TMPDIR:-/var/tmp}/paddock-fresh.XXXXXX")
root=$work/root
finish() {
    if [[ -n $cache && -d $root/var/cache/ccache ]]; then
        cp --recursive --no-clobber "$root"/var/cache/ccache/? "$cache" || true
    fi
    rm -rf --one-file-system "$work"
}
trap finish EXIT

say "Making a minimal Debian 12 in $root"
debian_root bookworm "$root" --variant=minbase "--include=sudo${cache:+,ccache}"
cp --dereference /etc/hosts /etc/resolv.conf "$root/etc"
chroot "$root" useradd --create-home --shell /bin/bash user
printf 'Defaults env_keep += "PADDOCK_*"\nuser ALL=(ALL) NOPASSWD: ALL\n' >"$root/etc/sudoers.d/user"
# Packages must not start their servers, since this root shares the machine's network.
printf '#!/bin/sh\nexit 101\n' | install --mode 755 /dev/stdin "$root/usr/sbin/policy-rc.d"
git clone --quiet --no-hardlinks "$checkout" "$root/home/user/paddock"
chroot "$root" chown --recursive user: /home/user
if [[ -n $cache ]]; then
    cp --recursive "$cache" "$root/var/cache/ccache"
    chroot "$root" chown --recursive user: /var/cache/ccache
    echo 'cache_dir = /var/cache/ccache' >"$root/etc/ccache.conf"
fi

say "That took $SECONDS s"
unshare --mount --pid --fork --kill-child --propagation private bash "$checkout/tests/fresh/inside.sh" "$root"
say "Both commands passed, in $SECONDS s altogether"
