#!/bin/bash
# Measures the release build beside its peers, and prints the table of docs/internals/performance.md.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../installers/common.sh"

usage="usage: tests/bench/run.sh [--programs FOLDER] [--quick] [WORK...]
  --programs  measure these programs, and build nothing
  --quick     fewer runs, and not at ten times the size
  WORK        start, exec, programs, build, npm, download, connect, neighbour, opened, pipe, idle,
              tree, checkpoint, window, review or history; all by default.
              first-build, which takes minutes, runs only when it is named
It needs root or sudo to make its own network, in which it measures as an ordinary user."

programs=
case ${1:-} in
-h | --help)
    echo "$usage"
    exit
    ;;
--programs)
    programs=$(realpath -e -- "${2:?$usage}")
    shift 2
    ;;
esac

install_groups build run test tools bench
if [[ -z $programs ]]; then
    configure_release -DPADDOCK_TESTS=ON
    build_release apps bench-window
    programs=$checkout/build/bin
fi

# Root measures as another user, who cannot enter root's home.
if ((EUID == 0)); then
    data=/var/cache/paddock-bench
else
    data=${XDG_CACHE_HOME:-$HOME/.cache}/paddock-bench
fi
bash "$checkout/tests/bench/prepare.sh" "$data"
tools=$(dirname "$(bash "$checkout/tests/tools/install.sh" --print-prefix)")

# Beside the Linux tree, because copying within one file system is what users do.
top=$(mktemp -d "$data/run.XXXXXX")
trap 'as_root rm -rf "$top"' EXIT
as_root unshare --net --mount --pid --fork --kill-child --mount-proc \
    bash "$checkout/tests/bench/world.sh" "$EUID" "$top" "$programs" "$data" "$tools" "$@"
