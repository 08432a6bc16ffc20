#!/bin/bash
# Makes a Debian package, for the release of Debian or Ubuntu that it runs on, and prints its path.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../installers/common.sh"

usage="usage: packaging/deb.sh [BUILD FOLDER [OUTPUT FOLDER]]
  Packs the programs of a build as they are, into that folder or the other. With no folder it first installs
  missing packages and makes the release build. DEBFULLNAME and DEBEMAIL name the package's maintainer."

[[ ${1:-} != -* && $# -le 2 ]] || die "$usage"
build=${1:-$checkout/build}
output=${2:-$build}
if (($# == 0)); then
    install_groups build deb >&2
    leave_sudo "$checkout/packaging/deb.sh"
    build_programs >&2
fi
[[ -e $build/packaging/man1/paddock.1 ]] || die "$build is no finished build; run: cmake --build $build --target apps"
[[ -d $output && -w $output ]] || die "$output is not a folder that you can write to"

umask 022
files=$checkout/packaging/debian
maintainer="${DEBFULLNAME:-The Paddock maintainers} <${DEBEMAIL:-maintainers@paddock.invalid}>"
version=$("$build/bin/paddock" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
: "${SOURCE_DATE_EPOCH:=$(git -C "$checkout" log -1 --format=%ct 2>/dev/null || date +%s)}"
export SOURCE_DATE_EPOCH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/paddock

add_programs() {
    DESTDIR=$root cmake --install "$build" --prefix /usr --component programs >/dev/null
    strip --remove-section=.comment --remove-section=.note "$root"/usr/libexec/paddock/*
    gzip -9n "$root"/usr/share/man/man1/*
    mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
}

# The units and the profile name the package's own helper, which only root can replace.
add_system_files() {
    local unit units
    units=$root$(pkg-config --variable=systemdsystemunitdir systemd 2>/dev/null || echo /lib/systemd/system)
    mkdir -p "$units" "$root/usr/share/paddock/apparmor"
    for unit in "$checkout"/installers/systemd/*; do
        sed 's|/usr/local/|/usr/|' "$unit" >"$units/${unit##*/}"
    done
    sed 's|/usr/local/|/usr/|; s|^profile paddock-helper|profile paddock|; s|local/paddock-helper|local/paddock|' \
        "$checkout/installers/apparmor/paddock-helper" >"$root/usr/share/paddock/apparmor/paddock"
}

add_papers() {
    install --mode 644 "$checkout/LICENSE" "$root/usr/share/doc/paddock/copyright"
    install -D --mode 644 "$files/lintian-overrides" "$root/usr/share/lintian/overrides/paddock"
    printf 'paddock (%s) unstable; urgency=medium\n\n  * Paddock %s.\n\n -- %s  %s\n' "$version" "$version" \
        "$maintainer" "$(date --rfc-email --utc --date "@$SOURCE_DATE_EPOCH")" |
        gzip -9n >"$root/usr/share/doc/paddock/changelog.gz"
}

add_control() {
    local libraries size program dynamic=()
    size=$(du --summarize --apparent-size --block-size=1K "$root" | cut -f1)
    mkdir "$root/DEBIAN"
    : >"$work/debian/control"
    for program in "$root"/usr/libexec/paddock/*; do
        [[ $(readelf --dynamic "$program") != *NEEDED* ]] || dynamic+=("$program")
    done
    libraries=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "${dynamic[@]}")
    cat - "$files/control" >"$root/DEBIAN/control" <<CONTROL
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $size
Depends: ${libraries#*=}, ca-certificates, git, passwd, qt6-qpa-plugins
CONTROL
    install --mode 755 "$files"/{postinst,prerm,postrm} "$root/DEBIAN"
    (cd "$root" && find ./* -type f ! -path './DEBIAN/*' -printf '%p\n' | cut -c3- | LC_ALL=C sort |
        xargs --delimiter '\n' md5sum >DEBIAN/md5sums)
}

add_programs
add_system_files
add_papers
add_control
chmod -R u+w,go=rX "$root"
package=$output/paddock_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
