#!/bin/bash
# Fetches, once, what the benchmark needs from the network: the peers from npm, a project for `npm ci` with its cache, and
# the Linux source as a git repository. Prints nothing but progress; the results are in FOLDER.
set -euo pipefail

folder=${1:?usage: tests/bench/prepare.sh FOLDER}
tools=$(dirname "${BASH_SOURCE[0]}")/../tools
srt=@anthropic-ai/sandbox-runtime@0.0.84
packages=(typescript@5.9 eslint@9 express@5 lodash@4 jest@29)

bash "$tools/install-agents.sh"
PATH=$(bash "$tools/install.sh" --print-prefix)/bin:$PATH
umask 022
mkdir -p "$folder"
quietly=(--no-audit --no-fund --loglevel error)

if [[ ! -f $folder/srt/installed || $(<"$folder/srt/installed") != "$srt" ]]; then
    echo "Installing $srt"
    npm install --global --prefix "$folder/srt" --cache "$folder/srt/cache" "${quietly[@]}" "$srt"
    echo "$srt" >"$folder/srt/installed"
fi

if [[ ! -f $folder/npm/installed ]]; then
    echo "Filling an npm cache with ${packages[*]}"
    mkdir -p "$folder/npm/project"
    echo '{"name": "bench", "private": true}' >"$folder/npm/project/package.json"
    # Without its packages' addresses, a lock file cannot be installed offline.
    (cd "$folder/npm/project" && npm install --cache "$folder/npm/cache" --omit-lockfile-registry-resolved=false \
        "${quietly[@]}" "${packages[@]}")
    rm -rf "$folder/npm/project/node_modules"
    touch "$folder/npm/installed"
fi

if [[ ! -f $folder/linux.installed ]]; then
    echo "Unpacking the Linux source, and committing it"
    archives=(/usr/src/linux-source-*.tar.xz)
    rm -rf "$folder/linux"
    mkdir "$folder/linux"
    tar --extract --file "${archives[-1]}" --directory "$folder/linux" --strip-components 1 --no-same-owner
    (
        cd "$folder/linux"
        # Debian's own rule ignores the whole top folder.
        sed -i '/^\/\*$/d' .gitignore
        git init --quiet
        # One pack, as in a clone, and not 78,000 loose objects.
        git -c core.bigFileThreshold=1 -c core.compression=1 -c pack.compression=1 add --all --force
        git -c user.name=bench -c user.email=bench@example.test -c gc.auto=0 commit --quiet --message Import
    )
    touch "$folder/linux.installed"
fi
