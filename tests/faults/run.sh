#!/bin/bash
# Runs the fault tests at full length. The suite has only a few rounds of each.
set -euo pipefail

if [[ ${1:-} == -* ]]; then
    echo "usage: tests/faults/run.sh [BUILD FOLDER]   after tests/run.sh has built it; build by default
  PADDOCK_TEST_KILLS (200), PADDOCK_TEST_STARTS (1000) and PADDOCK_TEST_SEED (random) change the run"
    exit
fi
build=${1:-$(dirname "${BASH_SOURCE[0]}")/../../build}
export PADDOCK_TEST_KILLS=${PADDOCK_TEST_KILLS:-200} PADDOCK_TEST_STARTS=${PADDOCK_TEST_STARTS:-1000}
export PADDOCK_TEST_SEED=${PADDOCK_TEST_SEED:-$RANDOM}
echo "$PADDOCK_TEST_KILLS kills with the seed $PADDOCK_TEST_SEED, and $PADDOCK_TEST_STARTS starts"
exec "$build/test-bin/test-faults"
