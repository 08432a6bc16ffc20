#!/bin/bash
# Installs the real agents that tests/setup/agents runs, from their makers' npm packages, beside the toolchains of install.sh,
# whose Node they use. Without --all, only the one that CI runs.
set -euo pipefail

declare -A packages=(
    [claude]=@anthropic-ai/claude-code@2.1.358
    [codex]=@openai/codex@0.177.3
    [gemini]=@google/gemini-cli@0.72.0
    [opencode]=opencode-ai@1.19.5
)

case ${1:-} in
"") agents=(codex) ;;
--all) agents=("${!packages[@]}") ;;
*)
    echo "usage: tests/tools/install-agents.sh [--all]" >&2
    exit 2
    ;;
esac

toolchains=$(dirname "${BASH_SOURCE[0]}")/install.sh
bash "$toolchains"
prefix=$(bash "$toolchains" --print-prefix)
folder=${prefix%/*}/agents

umask 022
mkdir -p "$folder"
exec 9>"$folder/lock"
flock 9

for agent in "${agents[@]}"; do
    package=${packages[$agent]}
    if [[ -f $folder/$agent/installed && $(<"$folder/$agent/installed") == "$package" ]]; then
        continue
    fi
    echo "Installing $package into $folder/$agent"
    rm -rf "${folder:?}/$agent"
    PATH=$prefix/bin:$PATH npm install --global --prefix "$folder/$agent" --cache "$folder/npm" \
        --no-audit --no-fund --loglevel error "$package"
    chmod -R a+rX "$folder/$agent"
    echo "$package" >"$folder/$agent/installed"
done
rm -rf "$folder/npm"
