"""Usage: check_links.py CHECKOUT

Checks that every link, anchor and source path in the documents exists, and every page that the code names.
"""

import pathlib
import re
import sys
from collections.abc import Iterator

SOURCE_FOLDERS = r"\.ci|app|cmake|core|docs|examples|installers|packaging|resources|tests|ui"
SOURCE_PATH = re.compile(rf"(?:`|^)(?:sudo |bash )?((?:{SOURCE_FOLDERS})/[\w./-]*)", re.MULTILINE)


def prose(page: pathlib.Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: pathlib.Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def links(page: pathlib.Path) -> Iterator[tuple[pathlib.Path, str]]:
    """The file and the anchor of each relative link."""
    for path, anchor in re.findall(r"\]\(([^)#:\s]*)(?:#([^)\s]+))?\)", prose(page)):
        yield (page.parent / (path or page.name)).resolve(), anchor


def dead_links(page: pathlib.Path, within: pathlib.Path) -> Iterator[str]:
    """Passes over the links that leave the folder `within`."""
    for target, anchor in links(page):
        if target.is_relative_to(within) and (not target.exists() or (anchor and anchor not in anchors(target))):
            yield f"{page}: the link to {target}#{anchor} leads nowhere"


def faults(checkout: pathlib.Path) -> Iterator[str]:
    for page in [*checkout.glob("*.md"), *checkout.glob("docs/**/*.md")]:
        yield from dead_links(page, pathlib.Path("/"))
        for path in SOURCE_PATH.findall(page.read_text()):
            if not (checkout / path).exists():
                yield f"{page}: there is no {path}"
    folders = [folder for folder in checkout.iterdir() if re.fullmatch(SOURCE_FOLDERS, folder.name)]
    for file in (file for folder in folders for file in folder.rglob("*")):
        # Tests make sample projects with pages of their own, and a released description stays as it was.
        is_exempt = file.name.endswith("_test.cpp") or file.parent.name == "released"
        if file.is_file() and file.suffix != ".md" and not is_exempt:
            for path in re.findall(r"(?<![\w./-])docs/[\w/-]+\.md", file.read_text(errors="replace")):
                if not (checkout / path).exists():
                    yield f"{file}: there is no {path}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(pathlib.Path(sys.argv[1]).resolve())) or None)
