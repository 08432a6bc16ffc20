"""Holds the manual against the program: its commands and options exist, every command is in it, and its links lead somewhere."""

import functools
import pathlib
import re
import subprocess
import sys

from check_links import dead_links, links

manual = pathlib.Path(sys.argv[1]).resolve()
pages = {str(page.relative_to(manual)): page.read_text() for page in manual.rglob("*.md")}
faults = []


@functools.cache
def offered(*words):
    answer = subprocess.run(["paddock", "--complete", *words], check=True, capture_output=True, text=True)
    return {line.split("\t")[0] for line in answer.stdout.splitlines()}


def check_command(name, line):
    words = re.split(r" (?:--|#|\||&&|>) ", line + " ")[0].split()
    if not words or not words[0].islower() or words[0].startswith("-"):
        return
    if words[0] not in offered(""):
        faults.append(f"{name}: there is no command {words[0]}")
        return
    for option in re.findall(r"(?<![\w-])--[a-z][a-z-]*", re.sub(r"\"[^\"]*\"|'[^']*'", "", " ".join(words))):
        if option not in offered(*words[:1], "--") | offered(*words[:2], "--"):
            faults.append(f"{name}: paddock {words[0]} has no option {option}")


for name, text in pages.items():
    for line in re.findall(r"`paddock ([^`]+)`", text):
        check_command(name, line)
    for block in re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        for line in re.findall(r"(?:^|[|(&] ?)paddock ([^\n)]*)", block, re.MULTILINE):
            check_command(name, line)
    for line in re.findall(r"^\$ paddock (.*)", text, re.MULTILINE):
        check_command(name, line)
    faults += dead_links(manual / name, manual)

faults += [f"cli.md lacks {word}" for word in offered("") if not re.search(rf"`{word}\b", pages["reference/cli.md"])]
indexed = {target for target, _ in links(manual / "README.md")}
faults += [f"README.md lacks {name}" for name in pages if name != "README.md" and manual / name not in indexed]
sys.exit("\n".join(faults) or None)
