#!/bin/bash
# Installs the packages that are missing, builds everything and runs the tests.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../installers/common.sh"

usage="usage: tests/run.sh [--tools | --agents] [CTEST OPTION...]
  --tools   also install and test the toolchains that need more than Debian's packages, and one real agent
  --agents  the same, with all four real agents"

arguments=("$@")
groups=(build run deb test)
agents=()
unset PADDOCK_TEST_TOOLS
case ${1:-} in
-h | --help)
    echo "$usage"
    exit
    ;;
--tools | --agents)
    if [[ $1 == --agents ]]; then
        agents=(--all)
    fi
    export PADDOCK_TEST_TOOLS=1
    groups+=(tools)
    shift
    ;;
esac

install_groups "${groups[@]}"
leave_sudo "$checkout/tests/run.sh" "${arguments[@]}"
if [[ -n ${PADDOCK_TEST_TOOLS:-} ]]; then
    bash "$checkout/tests/tools/install.sh"
    bash "$checkout/tests/tools/install-agents.sh" "${agents[@]}"
fi
configure_release -DPADDOCK_TESTS=ON "-DPADDOCK_TEST_TOOLS=${PADDOCK_TEST_TOOLS:-0}" "-DPADDOCK_TEST_AGENTS=${#agents[@]}"
build_release all

say "Running the tests"
cd "$checkout"
report=$checkout/build/tests.xml
ctest --preset release --parallel "$(job_count)" --output-junit "$report" "$@" </dev/null
if [[ -n ${CI:-} ]] && grep -E '<testcase .*status="(notrun|disabled)"' "$report"; then
    die "these tests were skipped, which in CI is a failure"
fi
