"""Holds the manual against the program: its commands and options exist, every command is in it, and its links lead somewhere."""

import functools
import pathlib
import re
import subprocess
import sys

pages = {page.name: page.read_text() for page in pathlib.Path(sys.argv[1]).glob("*.md")}
faults = []


@functools.cache
def offered(*words):
    answer = subprocess.run(["paddock", "--complete", *words], check=True, capture_output=True, text=True)
    return {line.split("\t")[0] for line in answer.stdout.splitlines()}


def anchors(text):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.MULTILINE)}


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
    for page, anchor in re.findall(r"\]\(([\w-]+\.md)?(?:#([\w-]+))?\)", text):
        target = pages.get(page or name)
        if target is None or (anchor and anchor not in anchors(target)):
            faults.append(f"{name}: the link to {page}#{anchor} leads nowhere")

faults += [f"cli.md lacks {word}" for word in offered("") if not re.search(rf"`{word}\b", pages["cli.md"])]
faults += [f"README.md lacks {name}" for name in pages if name != "README.md" and f"({name}" not in pages["README.md"]]
sys.exit("\n".join(faults) or None)
