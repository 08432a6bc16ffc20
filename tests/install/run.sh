#!/bin/bash
# Installs a build into the ~/.local of a made-up user, and runs one case of cases.sh as that user, in
# namespaces with no network and no checkout. The case make_state leaves a new fixture in states/.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../installers/common.sh"

(($# == 2)) || die "usage: tests/install/run.sh BUILD-FOLDER CASE"
build=$(realpath "$1")
umask 022
work=$(mktemp -d)
trap 'chmod -R u+rwX "$work"; rm -rf "$work"' EXIT
mkdir -p "$work"/home/user "$work"/tmp
cp -r "$checkout/tests/install" "$work/home/tests"
cp "$checkout/tests/small_image.sh" "$work/home/tests"

if [[ $2 == package ]]; then
    package=$(DPKG_DEB_COMPRESSOR_LEVEL=0 "$checkout/packaging/deb.sh" "$build" "$work")
    lintian --allow-root --fail-on error,warning "$package"
    dpkg-deb --raw-extract "$package" "$work/home/package"
else
    DESTDIR=$work cmake --install "$build" --prefix /home/user/.local >/dev/null
fi

ordinary=()
if ((EUID == 0)); then
    chown -R 4242:4242 "$work"
    ordinary=(setpriv --reuid 4242 --regid 4242 --clear-groups)
fi
cd "$work"
"${ordinary[@]}" unshare --map-root-user --mount --net --pid --fork --kill-child --mount-proc \
    bash home/tests/world.sh "$2" "$build" "$checkout" </dev/null

if [[ $2 == make_state ]]; then
    install -D --mode 644 --target-directory "$checkout/tests/install/states" "$work"/home/*.tar.xz
fi
