#!/bin/bash
# Installs the official MCP SDK, whose client tests paddock-ask, into the prefix that install.sh has made.
set -euo pipefail

version=1.32.3
prefix=$1
folder=$prefix/lib/mcp-sdk

if [[ -f $folder/installed && $(<"$folder/installed") == "$version" ]]; then
    exit
fi
umask 022
PATH=$prefix/bin:$PATH npm install --prefix "$folder" --cache "$folder/cache" --ignore-scripts \
    --no-audit --no-fund --loglevel error "@modelcontextprotocol/sdk@$version"
rm -rf "$folder/cache"
echo "$version" >"$folder/installed"
