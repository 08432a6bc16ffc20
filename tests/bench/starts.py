"""What it costs to get a sandbox, and to keep one."""

import json
import os
import time
from functools import partial
from pathlib import Path

from harness import QUICK, Row, but_paddock, duration, medians, run, seconds, small_project, ways


def start():
    project = small_project("start")
    trials = {name: partial(seconds, [*way, "true"], project) for name, way in ways(project).items()}
    took = medians(trials, 30, warm_up=3, rest=0.1)
    ratio = took["Paddock"] / took["bubblewrap"]
    ahead = all(took["Paddock"] < took[peer] for peer in ("Firejail", "Codex", "srt"))
    tenfold = ""
    if not QUICK:
        larger = partial(seconds, [*ways(project)["Paddock"], "true"], small_project("start10", 1000))
        tenfold = f"1,000 files: {duration(medians({'': larger}, 30, warm_up=3, rest=0.1)[''])}"
    yield Row(
        "`paddock run --rm -- true`, 100 files",
        duration(took["Paddock"]),
        but_paddock(took),
        "≤ 3 × bubblewrap, ahead of the rest",
        f"{ratio:.2f} ×",
        ratio <= 3 and ahead,
        tenfold,
    )

    # With no rest, what Paddock tidies up after a run is in the time of the next.
    def in_a_row(way):
        return seconds(["sh", "-c", 'for _ in $(seq 50); do "$@" true || exit; done', "sh", *way], project) / 50

    took = medians({name: partial(in_a_row, ways(project)[name]) for name in ("Paddock", "bubblewrap")}, 5, rest=0.5)
    ratio = f"{took['Paddock'] / took['bubblewrap']:.2f} ×"
    yield Row("The same, 50 in a row with no rest", duration(took["Paddock"]), but_paddock(took), reached=ratio)


def exec_():
    project = small_project("exec")
    run(["paddock", "run", "--detach", "--name", "kept"], project)
    run(["paddock", "pool", "create", "warm", "--size", "2"], project)
    commands = {
        "`paddock exec` of `true`": ["paddock", "exec", "kept", "--", "true"],
        "`true` in a sandbox from a pool": ["paddock", "pool", "run", "warm", "--", "true"],
        "bubblewrap": [*ways(project)["bubblewrap"], "true"],
    }
    trials = {name: partial(seconds, command, project) for name, command in commands.items()}
    took = medians(trials, 30, warm_up=3, rest=0.1)
    run(["paddock", "pool", "rm", "warm"], project)
    run(["paddock", "rm", "--purge", "kept"], project)
    peer = took.pop("bubblewrap")
    for work, value in took.items():
        others = {"bubblewrap": duration(peer)}
        yield Row(work, duration(value), others, "≤ 1 × bubblewrap", f"{value / peer:.2f} ×", value <= peer)


def own_processes():
    """The daemon, and each sandbox's helper, keeper, runner and init. This PID namespace holds nobody else's."""
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if (folder / "comm").read_text().startswith("paddock"):
                yield folder
        except OSError:
            continue


def memory(folder):
    """Its proportional share, or where the kernel hides that from us, all that is resident."""
    try:
        text, key = (folder / "smaps_rollup").read_text(), "Pss:"
    except PermissionError:
        text, key = (folder / "status").read_text(), "VmRSS:"
    return 1024 * int(text.split(key)[1].split()[0])


def processor_seconds():
    threads = (file for folder in own_processes() for file in folder.glob("task/*/schedstat"))
    return sum(int(file.read_text().split()[0]) for file in threads) / 1e9


def idle():
    project = small_project("idle")
    costs = {}
    names = []
    run(["paddock", "daemon", "stop"])
    for count in (50,) if QUICK else (5, 50):
        while len(names) < count:
            names.append(f"idle{len(names)}")
            run(["paddock", "run", "--detach", "--name", names[-1], "--", "cat"], project)
        time.sleep(15)
        began, used = time.monotonic(), processor_seconds()
        time.sleep(10 if QUICK else 30)
        share = 100 * (processor_seconds() - used) / (time.monotonic() - began)
        costs[count] = (sum(map(memory, own_processes())) / count / 1e6, share)
        running = [box for box in json.loads(run(["paddock", "ls", "--json"])) if box["state"] == "running"]
        assert len(running) == count, running
    for name in names:
        run(["paddock", "rm", "--purge", name], project)
    os.sync()
    each, share = costs[50]
    yield Row(
        "50 idle sandboxes, the daemon included",
        f"{each:.1f} MB each, {share:.2f}% of a core",
        target="≤ 10 MB each, < 1%",
        held=each <= 10 and share < 1,
        tenfold="" if QUICK else f"a tenth: {costs[5][0]:.1f} MB each, {costs[5][1]:.2f}%",
    )
