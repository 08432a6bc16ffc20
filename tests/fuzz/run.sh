#!/bin/bash
# Builds the fuzz targets with Clang, libFuzzer, ASan and UBSan, and runs each for a while.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

if [[ ! ${1:-30} =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: tests/fuzz/run.sh [SECONDS FOR EACH [TARGET...]]   the targets are the folders of tests/fuzz/corpus"
    exit 2
fi
seconds=${1:-30}
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
    targets=(tests/fuzz/corpus/*)
    targets=("${targets[@]##*/}")
fi

build=build/sanitizers
[[ -e $build/build.ninja ]] || cmake --preset sanitizers
cmake -B "$build" -DPADDOCK_FUZZ=ON >/dev/null
cmake --build "$build" --target paddock-fuzz

failed=0
for target in "${targets[@]}"; do
    work=$build/fuzz/$target
    mkdir -p "$work/corpus"
    if PADDOCK_FUZZ_TARGET=$target "$build/test-bin/paddock-fuzz" -max_total_time="$seconds" -max_len=4096 -timeout=25 \
        -artifact_prefix="$work/" "$work/corpus" "tests/fuzz/corpus/$target" >"$work/log" 2>&1; then
        echo "$target: $(tail -n 1 "$work/log")"
    else
        failed=1
        echo "$target: FAILED, see $work/log"
        grep -E 'what\(\)|runtime error|Assertion|SUMMARY|Test unit written' "$work/log" || true
    fi
done
exit "$failed"
