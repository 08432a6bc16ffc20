"""Many files: the Linux source, a tenth of it, and installed packages."""

import os
import pty
import shutil
import subprocess
import time
from functools import partial

from harness import DATA, HOME, QUICK, Row, commit_all, duration, medians, run, seconds, small_project

START = ["paddock", "run", "--rm", "--", "true"]


def first_start(project):
    """How long it took, and whether it showed progress on a terminal."""
    master, slave = pty.openpty()
    began = time.perf_counter()
    subprocess.run(START, cwd=project, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=slave, check=True)
    took = time.perf_counter() - began
    os.write(slave, b"end\n")
    shown = b""
    while b"end\r\n" not in shown:
        shown += os.read(master, 65536)
    os.close(master)
    os.close(slave)
    return took, b"copying the project" in shown


def measure(project):
    run(["git", "status"], project)
    # Both copies read from the page cache, and neither waits for the other's writes. Nothing is deleted between them,
    # since ext4 is slow to hand out inodes that it has just freed.
    run(["sh", "-c", "tar --create . | cat >/dev/null"], project)
    os.sync()
    took = {"cp -a": seconds(["cp", "-a", project, HOME / f"copy-of-{project.name}"])}
    os.sync()
    took["first"], took["progress"] = first_start(project)
    os.sync()

    files = run(["git", "ls-files", "*.c"], project).split()
    edited = files[:: len(files) // 10][:10]
    edit = ["sh", "-c", 'for file; do echo "/* edited */" >>"$file"; done', "sh", *edited]
    run(["paddock", "run", "--name", "edited", "--", *edit], project)
    assert run(["paddock", "diff", "edited"]).count("+/* edited */") == 10
    commands = {"later": START, "diff": ["paddock", "diff", "edited"], "git status": ["git", "status"]}
    took |= medians({name: partial(seconds, command, project) for name, command in commands.items()}, 9, rest=0.3)
    run(["paddock", "rm", "--purge", "--force", "edited"])
    return took


def a_tenth_of(project):
    tenth = HOME / "tenth"
    files = run(["git", "ls-files"], project).splitlines()
    for name in files[: len(files) // 10]:
        (tenth / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(project / name, tenth / name, follow_symlinks=False)
    for number in range(10):
        (tenth / f"file{number}.c").write_text("int main;\n")
    return commit_all(tenth)


def tree():
    project = DATA / "linux"
    small = {} if QUICK else measure(a_tenth_of(project))
    took = measure(project)
    count = len(run(["git", "ls-files"], project).splitlines())
    for work, key, peer, limit in (
        (f"Linux source, {count:,} files: first start, with progress", "first", "cp -a", 1),
        ("The same: a later start", "later", "git status", 3),
        ("The same: the diff after 10 edits", "diff", "git status", 1),
    ):
        ratio = took[key] / took[peer]
        yield Row(
            work,
            duration(took[key]),
            {f"`{peer}`": duration(took[peer])},
            f"≤ {limit} × `{peer}`",
            f"{ratio:.2f} ×",
            ratio <= limit and (key != "first" or took["progress"]),
            f"a tenth: {duration(small[key])}" if small else "",
        )


INSTALL = """
from pathlib import Path
for number in range(43000):
    file = Path(f"node_modules/package{number // 50}/part{number // 10 % 5}/file{number}.js")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"exports.value = {number};" * 100)
"""


def checkpoint():
    """A snapshot does all that a turn's checkpoint does, and also counts the changes."""
    project = small_project("installed")
    (project / ".gitignore").write_text("node_modules/\n")
    run(["paddock", "run", "--detach", "--name", "installed", "--", "sleep", "infinity"], project)
    inside = ["paddock", "exec", "installed", "--"]
    run([*inside, "python3", "-c", INSTALL], project)
    run(["python3", "-c", INSTALL], project)
    os.sync()
    snapshot = ["paddock", "snapshot", "installed"]
    first = seconds(snapshot)

    def after_an_edit():
        run([*inside, "sh", "-c", "echo edited >>part0/file0.txt"], project)
        return seconds(snapshot)

    peer = "git status --ignored"
    compare = ["paddock", "compare", "installed", "snapshot-1", "snapshot-2"]
    trials = {"edit": after_an_edit, "diff": partial(seconds, compare), peer: partial(seconds, peer.split(), project)}
    took = medians(trials, 9, rest=0.3)
    assert run(compare).count("+edited") == 1
    run(["paddock", "rm", "--purge", "--force", "installed"])
    for work, key, note in (
        ("A snapshot after one edit, with 43,000 files installed", "edit", f"the first: {duration(first)}"),
        ("The diff between two of those", "diff", ""),
    ):
        ratio = took[key] / took[peer]
        beside = {f"`{peer}`": duration(took[peer])}
        yield Row(work, duration(took[key]), beside, f"≤ 1 × `{peer}`", f"{ratio:.2f} ×", ratio <= 1, note)
