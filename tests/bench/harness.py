"""Timing commands, and the ways to run one: bare, in Paddock, and in each peer."""

import json
import os
import socket
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

HOME = Path.home()
TOP = Path(os.environ["BENCH_TOP"])
DATA = Path(os.environ["BENCH_DATA"])
SITE = "site.example.test"
QUICK = "--quick" in sys.argv


@dataclass
class Row:
    """One line of the table. `held` is None where there is no target."""

    work: str
    paddock: str
    others: dict = field(default_factory=dict)
    target: str = ""
    reached: str = ""
    held: bool | None = None
    tenfold: str = ""


def run(command, cwd=None, **options):
    """The command's output. A failure ends the benchmark, so that no failure is ever timed."""
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    done = subprocess.run(command, cwd=cwd, check=False, **streams, **options)
    if done.returncode != 0:
        sys.exit(f"{command} ended with {done.returncode}:\n{done.stdout[-400:]}{done.stderr[-400:]}")
    return done.stdout


def seconds(command, cwd=None, **options):
    began = time.perf_counter()
    run(command, cwd, **options)
    return time.perf_counter() - began


def medians(trials, runs, warm_up=1, rest=0.0):
    """The median of each trial. They take turns, so that a change in the machine's speed hits all alike.

    `rest` keeps what one trial leaves running in the background out of the next one's time.
    """
    samples = {name: [] for name in trials}
    for _ in range(warm_up + (max(1, runs // 3) if QUICK else runs)):
        for name, trial in trials.items():
            time.sleep(rest)
            samples[name].append(trial())
    return {name: statistics.median(values[warm_up:]) for name, values in samples.items()}


def await_idle():
    """Until the machine's cores have all but rested for a fifth of a second."""

    def busy_ticks():
        user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
        return user + nice + system

    for _ in range(50):
        before = busy_ticks()
        time.sleep(0.2)
        if busy_ticks() - before <= 2:
            return


def duration(value):
    if value >= 1:
        return f"{value:.3g} s"
    return f"{value * 1000:.3g} ms"


def but_paddock(results, show=duration):
    return {name: show(value) for name, value in results.items() if name != "Paddock"}


def commit_all(folder):
    run(["git", "init", "--quiet"], folder)
    run(["git", "add", "--all", "--force"], folder)
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"]
    run(["git", *identity, "commit", "--quiet", "--message", "Import"], folder)
    return folder


def small_project(name, files=100):
    folder = HOME / name
    for number in range(files):
        file = folder / f"part{number // 20}" / f"file{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"line {number}\n" * 200)
    return commit_all(folder)


def ways(project):
    """What goes before a command. No peer reaches any host but the site, and all but Firejail write only the project."""
    settings = HOME / "srt.json"
    # srt dials an address of its own host only if that is listed too.
    settings.write_text(
        json.dumps(
            {
                "network": {"allowedDomains": [SITE, socket.gethostbyname(SITE)], "deniedDomains": []},
                "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []},
            }
        )
    )
    (HOME / ".codex").mkdir(exist_ok=True)
    return {
        "Paddock": ["paddock", "run", "--rm", "--"],
        "bare": [],
        "bubblewrap": [
            *["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--ro-bind", "/", "/"],
            *["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--bind", str(project), str(project)],
        ],
        "Firejail": ["firejail", "--quiet", "--net=none"],
        "Codex": ["codex", "sandbox", "--permission-profile", ":workspace", "--"],
        "srt": ["srt", "--settings", str(settings)],
    }


def events(sandbox, kind):
    lines = run(["paddock", "events", sandbox]).splitlines()
    return [event for event in map(json.loads, lines) if event["kind"] == kind]


def check_isolation():
    """A peer that quietly ran its command with no sandbox would look very quick."""
    project = small_project("control")
    for name, way in ways(project).items():
        inside = run([*way, "readlink", "/proc/self/ns/net"], project).strip()
        assert (inside == os.readlink("/proc/self/ns/net")) == (name == "bare"), f"{name} has the wrong network"
