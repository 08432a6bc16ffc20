"""A newcomer's first command."""

import os
import re
import shutil
import subprocess
import time

from harness import HOME, TOP, Row


def first_build():
    copy = shutil.copytree(TOP / "checkout", HOME / "checkout", ignore=shutil.ignore_patterns("build", ".git"))
    environment = os.environ | {"PADDOCK_NO_INSTALL": "1", "PADDOCK_JOBS": "2", "CCACHE_DISABLE": "1"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = ["taskset", "--cpu-list", cores, copy / "installers" / "run.sh"]
    began, took, lines = time.perf_counter(), None, []
    with subprocess.Popen(command, env=environment, text=True, **streams) as installer:
        for line in installer.stdout:
            lines.append(line)
            if line.startswith("==> The programs are in"):
                took = time.perf_counter() - began
    assert installer.returncode == 0 and took, "".join(lines[-20:])
    progress = any(re.match(r"\[\d+/\d+\]", line) for line in lines)
    work = "`installers/run.sh`: the first build, with progress"
    yield Row(work, f"{took / 60:.1f} min", target="< 10 min", held=took < 600 and progress)
