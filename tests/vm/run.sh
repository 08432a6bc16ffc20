#!/bin/bash
# Boots Debian 12 in QEMU, with no network, and runs guest.sh there on programs that were built here.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../installers/common.sh"
# shellcheck source=tests/debian_root.sh
source "$checkout/tests/debian_root.sh"
# shellcheck source=tests/vm/image.sh
source "$checkout/tests/vm/image.sh"

usage="usage, as root on Debian 12 for x86-64: tests/vm/run.sh [-p BUILD FOLDER] [PART...]
  -p    use the programs of this build as they are, rather than making the release build
  PART  rootless, service, apparmor or package (the default is all four), or a test program, as in
        test-service or test-protection:Limits.*"

if [[ ${1:-} == -h || ${1:-} == --help || $EUID != 0 || $(uname -m) != x86_64 ]]; then
    die "$usage"
fi
install_groups vm deb
if [[ ${1:-} == -p ]]; then
    build=$(realpath "${2:?$usage}")
    shift 2
else
    build=$checkout/build
    install_groups build run
    build_programs
fi
(($# > 0)) || set -- rootless service apparmor package

programs=("$build"/bin/paddock*)
mapfile -t packages < <(packages_of guest && library_packages "${programs[@]}")
key=$(cat "$checkout/tests/vm/image.sh" - <<<"${packages[*]}" | sha256sum | cut -b1-16)
image=${XDG_CACHE_HOME:-$HOME/.cache}/paddock-vm/$key
if [[ ! -d $image ]]; then
    say "Making the image in $image"
    make_image "$image" "${packages[@]}"
    say "That took $SECONDS s"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
payload=$work/top/payload
mkdir -p "$payload"/{build/bin,tests}
cp -r "$checkout/installers" "$payload"
cp -r "$checkout"/tests/{vm,small_image.sh} "$payload/tests"
cp "${programs[@]}" "$payload/build/bin"
# Test programs look for the others where they were built.
mkdir -p "$work/top$build"
ln -s /payload/build/bin "$work/top$build/bin"
for part; do
    [[ $part != package ]] || DPKG_DEB_COMPRESSOR_TYPE=gzip "$checkout/packaging/deb.sh" "$build" "$payload"
    [[ $part != test-* ]] || cp "$build/test-bin/${part%%:*}" "$payload"
done
echo "exec bash /payload/tests/vm/guest.sh ${*@Q}" >"$payload/start"
tar -cf "$work/payload.tar" -C "$work/top" --owner=0 --group=0 --mode=go+rX .

say "Booting"
SECONDS=0
timeout --foreground 2700 qemu-system-x86_64 -accel tcg -cpu qemu64 -m 2G -nodefaults \
    -nic none -display none -no-reboot -kernel "$image/vmlinuz" -initrd "$image/initrd.img" \
    -append 'root=/dev/vda rw console=ttyS0 quiet panic=-1 fsck.mode=skip mitigations=off' \
    -drive "file=$image/root.img,format=raw,if=virtio,snapshot=on" \
    -drive "file=$work/payload.tar,format=raw,if=virtio,readonly=on" -device virtio-rng-pci \
    -serial "file:$work/console" -serial stdio </dev/null | tee "$work/output" || true

if ! grep -q '^All [0-9]* checks passed' "$work/output"; then
    tail -n 20 "$work/console"
    die "failed after $SECONDS s; above is the end of the kernel's console"
fi
say "Passed in $SECONDS s"
