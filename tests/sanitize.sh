#!/bin/bash
# Runs the tests under sanitizers, and fails if any program reports anything.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The other tests only drive programs, so they are not built again.
units=(basics confined gate policy rootfs terminal workspace review fuzz)
case ${1:-} in
address)
    preset=sanitizers
    programs=(paddockd paddock-runner paddock-keeper paddock paddock-helper paddock-unpack paddock-worker)
    ;;
thread)
    # The sanitizer starts a thread, and with one helper and keeper could not enter a user namespace.
    preset=thread-sanitizer
    programs=(paddockd paddock-runner)
    units=(gate)
    ;;
*)
    echo "usage: tests/sanitize.sh address|thread [CTEST OPTION...]
  address  AddressSanitizer, LeakSanitizer and UndefinedBehaviorSanitizer
  thread   ThreadSanitizer"
    exit 2
    ;;
esac
shift

plain=build
sanitized=build/$preset
cmake --preset release -DPADDOCK_TESTS=ON >/dev/null
[[ -e $sanitized/build.ninja ]] || cmake --preset "$preset"
cmake --build "$plain"
cmake --build "$sanitized" --target "${programs[@]}" "${units[@]/#/test-}"

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
chmod 755 "$stage"
mkdir -m 1777 "$stage/reports"
cp -r "$plain/bin" "$stage/bin"
cp "${programs[@]/#/$sanitized/bin/}" "$stage/bin"
# The daemon and the helper get no environment, so each program reads this file beside it.
echo "log_path=$stage/reports/report log_exe_name=1 handle_abort=1" >"$stage/bin/sanitizer.options"
export PADDOCK_TEST_PROGRAMS=$stage/bin

failed=0
pattern="^($(IFS='|' && echo "${units[*]}"))\\."
ctest --test-dir "$sanitized" --output-on-failure --parallel 2 -R "$pattern" </dev/null || failed=1
# A sanitizer holds on to freed memory.
ctest --test-dir "$plain" --output-on-failure --no-tests=error -E "$pattern|LeaveMemoryAndDescriptorsFlat" "$@" </dev/null || failed=1
for report in "$stage"/reports/*; do
    [[ -e $report ]] || break
    failed=1
    echo "== ${report##*/}"
    cat "$report"
done
exit "$failed"
