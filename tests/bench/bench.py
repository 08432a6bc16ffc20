"""Runs the named measurements, and prints one table. The status is 1 if a target was missed. run.sh starts this."""

import os
import platform
import sys

import installing
import network
import starts
import trees
import window
import works
from harness import DATA, check_isolation, run

MEASUREMENTS = {
    "start": starts.start,
    "exec": starts.exec_,
    "programs": works.programs,
    "build": works.build,
    "npm": works.npm,
    "download": network.download,
    "connect": network.connect,
    "neighbour": network.neighbour,
    "opened": network.opened,
    "pipe": works.pipe,
    "idle": starts.idle,
    "tree": trees.tree,
    "checkpoint": trees.checkpoint,
    "window": window.live,
    "review": window.review,
    "history": window.history,
    "first-build": installing.first_build,
}


def main():
    names = [word for word in sys.argv[1:] if word != "--quick"] or list(MEASUREMENTS)[:-1]
    if unknown := set(names) - set(MEASUREMENTS):
        sys.exit(f"there is no measurement {', '.join(unknown)}; see tests/bench/run.sh --help")
    os.chdir(os.environ["HOME"])
    peers = [run([peer, "--version"]).splitlines()[0] for peer in ("paddock", "bwrap", "firejail", "codex")]
    peers.append((DATA / "srt" / "installed").read_text().strip())
    print(f"Linux {platform.release()}, {os.cpu_count()} cores; {', '.join(peers)}\n")
    print("| work | Paddock | beside it | target | reached | at another size |\n|---|---|---|---|---|---|")
    check_isolation()
    missed = False
    for name in names:
        for row in MEASUREMENTS[name]():
            others = ", ".join(f"{peer} {value}" for peer, value in row.others.items())
            verdict = {True: "yes", False: "**no**", None: ""}[row.held]
            reached = ": ".join(filter(None, [verdict, row.reached]))
            print(f"| {row.work} | {row.paddock} | {others} | {row.target} | {reached} | {row.tenfold} |", flush=True)
            missed = missed or row.held is False
    run(["paddock", "daemon", "stop"])
    return int(missed)


sys.exit(main())
