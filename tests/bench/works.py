"""What work inside a sandbox costs."""

import shutil
from functools import partial

from harness import (
    DATA,
    HOME,
    QUICK,
    Row,
    await_idle,
    but_paddock,
    commit_all,
    duration,
    events,
    medians,
    run,
    seconds,
    small_project,
    ways,
)


def against_bare(work, took, limit, tenfold=""):
    ratio = took["Paddock"] / took["bare"]
    target = f"≤ {limit} × bare"
    return Row(work, duration(took["Paddock"]), but_paddock(took), target, f"{ratio:.2f} ×", ratio <= limit, tenfold)


def programs():
    project = small_project("programs")
    (project / "many.sh").write_text('i=0; while [ $i -lt "$1" ]; do /bin/true; i=$((i + 1)); done\n')
    every = ways(project)

    def recorded(count):
        took = seconds(["paddock", "run", "--name", "many", "--", "sh", "many.sh", str(count)], project)
        seen = sum(event["argv"] == ["/bin/true"] for event in events("many", "exec"))
        assert seen == count, f"{seen} of {count} programs were recorded"
        run(["paddock", "rm", "--purge", "many"])
        return took

    trials = {name: partial(seconds, [*way, "sh", "many.sh", "2000"], project) for name, way in every.items()}
    took = medians(trials | {"Paddock": partial(recorded, 2000)}, 9, rest=0.1)
    tenfold = ""
    if not QUICK:
        ratio = recorded(20000) / seconds(["sh", "many.sh", "20000"], project)
        tenfold = f"20,000: {ratio:.2f} ×"
    yield against_bare("2,000 short programs, all recorded", took, 1.25, tenfold)


def from_clean(project, script, output, runs):
    def trial(way):
        took = seconds([*way, "sh", "-c", script], project)
        shutil.rmtree(project / output, ignore_errors=True)
        # Paddock deletes a workspace in the background, which must not slow the bare run down.
        await_idle()
        return took

    every = ways(project)
    return medians({name: partial(trial, every[name]) for name in ("Paddock", "bare")}, runs, rest=0.5)


def build():
    project = commit_all(shutil.copytree("/usr/src/googletest", HOME / "googletest"))
    took = from_clean(project, "cmake -B out -G Ninja && ninja -C out", "out", 5)
    yield against_bare("A C++ build: GoogleTest", took, 1.05)


def npm():
    project = commit_all(shutil.copytree(DATA / "npm" / "project", HOME / "npm"))
    took = from_clean(project, "npm ci --offline --no-audit --no-fund --no-update-notifier", "node_modules", 7)
    yield against_bare("`npm ci` from a local cache", took, 1.2)


def pipe():
    project = small_project("pipe")

    def trial(way):
        script = 'test "$(head -c 100000000 /dev/zero | "$@" cat | wc -c)" = 100000000'
        return seconds(["sh", "-c", script, "sh", *way], project)

    every = ways(project)
    took = medians({name: partial(trial, every[name]) for name in ("Paddock", "bare")}, 3)
    yield Row("100 MB piped in and out through `cat`", duration(took["Paddock"]), but_paddock(took))
