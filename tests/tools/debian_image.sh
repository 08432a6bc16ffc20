#!/bin/bash
# Puts into FOLDER what tests/setup/blueprints/debian_test.cpp needs: a Debian root, and a registry.
# The registry is only unpacked, since installing its package would start it as a system service.
set -euo pipefail

folder=${1:?usage: tests/tools/debian_image.sh FOLDER}
# shellcheck source=tests/debian_root.sh
source "$(dirname "${BASH_SOURCE[0]}")/../debian_root.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

if [[ ! -x $folder/docker-registry ]]; then
    (cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download docker-registry)
    dpkg-deb --extract "$work"/docker-registry_*.deb "$work/registry"
    install "$work/registry/usr/bin/docker-registry" "$folder/docker-registry"
fi
if [[ ! -f $folder/debian.tar ]]; then
    echo "Making a Debian image in $folder"
    # This machine's mirror and proxy are of no use to the test, which has a repository of its own.
    # shellcheck disable=SC2016 # mmdebstrap expands it.
    debian_root bookworm "$work/debian.tar" --mode=auto --variant=apt \
        --customize-hook='rm -f "$1"/etc/apt/apt.conf.d/99mmdebstrap "$1"/etc/apt/sources.list'
    install -m 644 "$work/debian.tar" "$folder/debian.tar.new"
    mv "$folder/debian.tar.new" "$folder/debian.tar"
fi
