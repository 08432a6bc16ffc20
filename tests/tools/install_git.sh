#!/bin/bash
# Installs conda-forge's git into the given folder. It is much newer than Debian's, and has reftable.
# The folder is apart from the other tools, so that only a test that asks for this git gets it.
set -euo pipefail

package='git>=2.54'
folder=$1

if [[ -f $folder/installed && $(<"$folder/installed") == "$package" ]]; then
    exit
fi
echo "Installing $package into $folder"
umask 022
rm -rf "$folder"
micromamba create --yes --quiet --root-prefix "$folder.mamba" --prefix "$folder" \
    --override-channels --channel conda-forge "$package"
chmod -R a+rX "$folder"
rm -rf "$folder.mamba"
echo "$package" >"$folder/installed"
