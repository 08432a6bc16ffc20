#!/bin/bash
# Installs the toolchains that the tests of tests/tools/toolchains need beyond Debian's packages.
# They come from conda-forge and npm into one folder: Debian 12 has no uv or pnpm, and its PostgreSQL and
# OpenSSH servers would start as system services.
set -euo pipefail

packages=(nodejs=22 openssh postgresql uv)
pnpm=pnpm@10

# Root's tests run as an ordinary user, who cannot enter root's home.
if ((EUID == 0)); then
    folder=/var/cache/paddock-test-tools
else
    folder=${XDG_CACHE_HOME:-$HOME/.cache}/paddock-test-tools
fi

case ${1:-} in
"") ;;
--print-prefix)
    echo "$folder/prefix"
    exit
    ;;
--print-git)
    echo "$folder/git/bin"
    exit
    ;;
*)
    echo "usage: tests/tools/install.sh [--print-prefix | --print-git]" >&2
    exit 2
    ;;
esac

umask 022
mkdir -p "$folder"
exec 9>"$folder/lock"
flock 9

"$(dirname "${BASH_SOURCE[0]}")/debian_image.sh" "$folder"

wanted="${packages[*]} $pnpm"
if [[ ! -f $folder/installed || ! -f $folder/git/installed || ! -f $folder/containers/installed ]] &&
    ! command -v micromamba >/dev/null; then
    echo "tests/tools/install.sh: micromamba is not on PATH; install it, or run the tests without --tools" >&2
    exit 1
fi
"$(dirname "$0")/install_git.sh" "$folder/git"
install_with_node() {
    "$(dirname "$0")/install_mcp_sdk.sh" "$folder/prefix"
    "$(dirname "$0")/install_containers.sh" "$folder/containers" "$folder/prefix"
}
if [[ -f $folder/installed && $(<"$folder/installed") == "$wanted" ]]; then
    install_with_node
    exit
fi

echo "Installing $wanted into $folder"
rm -rf "$folder/installed" "$folder/prefix"
micromamba create --yes --quiet --root-prefix "$folder/mamba" --prefix "$folder/prefix" \
    --override-channels --channel conda-forge "${packages[@]}"
PATH=$folder/prefix/bin:$PATH npm install --global --prefix "$folder/prefix" --cache "$folder/npm" \
    --no-audit --no-fund --loglevel error "$pnpm"
chmod -R a+rX "$folder/prefix"
rm -rf "$folder/mamba" "$folder/npm"
echo "$wanted" >"$folder/installed"
install_with_node
