#!/bin/bash
# Installs the clients that the tests of containers use into the given folder: Docker's own and Compose from
# conda-forge, and Testcontainers from npm. The second argument is the prefix that has Node.
set -euo pipefail

packages=(docker-cli docker-compose)
testcontainers=@testcontainers/postgresql@11
folder=$1
prefix=$2

wanted="${packages[*]} $testcontainers"
if [[ -f $folder/installed && $(<"$folder/installed") == "$wanted" ]]; then
    exit
fi
echo "Installing $wanted into $folder"
umask 022
rm -rf "$folder"
micromamba create --yes --quiet --root-prefix "$folder.mamba" --prefix "$folder" \
    --override-channels --channel conda-forge "${packages[@]}"
PATH=$prefix/bin:$PATH npm install --prefix "$folder/lib/testcontainers" --cache "$folder.mamba/npm" \
    --ignore-scripts --no-audit --no-fund --loglevel error "$testcontainers"
chmod -R a+rX "$folder"
rm -rf "$folder.mamba"
echo "$wanted" >"$folder/installed"
