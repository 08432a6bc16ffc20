"""Writes the schemas and the reference pages from what a built daemon says of itself.

usage: generate.py [--check] PADDOCKD CHECKOUT
With --check it writes nothing, and fails if a file is stale.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

NOTICE = "<!-- Generated from {} by `cmake --build build --target generated`. -->\n"
PLURALS = {"string": "strings", "integer": "integers", "number": "numbers", "object": "objects"}


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def sentence(text: str) -> str:
    return text if not text or text.rstrip()[-1] in ".?:|`" else text + "."


def table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join("| " + " | ".join(cell(text) for text in line) + " |\n" for line in lines)


def type_in_words(schema: Schema) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rsplit("/", 1)[1]
        return f"[{name}](#{name.lower()})"
    for several in ("oneOf", "anyOf"):
        if several in schema:
            return " or ".join(type_in_words(one) for one in schema[several])
    if "enum" in schema:
        return ", ".join("null" if value is None else f"`{value}`" for value in schema["enum"])
    types = schema.get("type", "any value")
    first, *others = [types] if isinstance(types, str) else types
    inner = schema.get("items", schema.get("additionalProperties"))
    if isinstance(inner, dict):
        item = type_in_words(inner)
        first = ("list of " if first == "array" else "map of ") + PLURALS.get(item, item)
    elif schema.get("format") == "date-time":
        first = "time"
    elif "contentEncoding" in schema:
        first = "base64"
    elif "minimum" in schema:
        first += f", {schema['minimum']} to {schema['maximum']}"
    return " or ".join([first, *others])


def fields_of(schema: Schema, prefix: str = "") -> Iterator[tuple[str, Schema, bool]]:
    """Every field at any depth, with its path and whether it is required."""
    required = schema.get("required", [])
    properties = schema.get("properties", {})
    for name in [*required, *(name for name in properties if name not in required)]:
        yield prefix + name, properties[name], name in required
        yield from fields_of(properties[name], f"{prefix}{name}.")
    if "items" in schema:
        yield from fields_of(schema["items"], prefix.removesuffix(".") + "[].")
    if isinstance(schema.get("additionalProperties"), dict):
        yield from fields_of(schema["additionalProperties"], prefix + "NAME.")


def field_table(schema: Schema, is_input: bool) -> str:
    rows = []
    for path, field, required in fields_of(schema):
        kind = type_in_words(field)
        if "default" in field:
            kind += f"; by default `{json.dumps(field['default'])}`"
        if is_input == required:
            kind += "; required" if is_input else "; optional"
        rows.append([f"`{path}`", kind, field.get("description", "")])
    return table(["parameter" if is_input else "field", "type", "meaning"], rows) if rows else ""


def section(heading: str, *paragraphs: str) -> str:
    return "\n".join(text.rstrip("\n") + "\n" for text in (heading, *paragraphs) if text) + "\n"


def method_section(method: Schema) -> str:
    params = {
        "properties": {p["name"]: p["schema"] | {"description": p.get("description", "")} for p in method["params"]},
        "required": [p["name"] for p in method["params"] if p.get("required")],
    }
    result = method["result"]["schema"]
    return section(
        f"### `{method['name']}`",
        sentence(method["summary"]),
        method.get("description", ""),
        field_table(params, is_input=True),
        f"Result: {type_in_words(result)}.",
        field_table(result, is_input=False),
    )


def api_page(api: Schema) -> str:
    page = NOTICE.format("core/api/types") + section(
        "# API methods",
        "Every method, notification, event and object of the API. [The API](api.md) says how to connect, and has "
        "the conventions and errors.",
    )
    for subject, methods in groupby(api["methods"], lambda method: str(method["name"]).split(".")[0]):
        page += section(f"## Methods of `{subject}`") + "".join(map(method_section, methods))
    for heading, intro, described in (
        ("Notifications", "The daemon sends these unasked.", api["x-notifications"]),
        ("Events", "Each kind of [Event](#event) has these further fields.", api["x-events"]),
    ):
        page += section(f"## {heading}", intro)
        for name, schema in described.items():
            about = sentence(schema["title"]), schema.get("description", "")
            page += section(f"### `{name}`", *about, field_table(schema, is_input=False))
    page += section("## Objects")
    for name, schema in api["components"]["schemas"].items():
        page += section(f"### {name}", field_table(schema, is_input=False) or "An object with no fields.")
    return page.rstrip("\n") + "\n"


def policy_page(schema: Schema) -> str:
    page = NOTICE.format("core/api/types/policy_keys.cpp") + section(
        "# Keys of paddock.toml",
        "[The policy](policy.md) says which files are read and how they add up. `[]` stands for each table of a "
        "list, and `NAME` for a name that you choose.",
    )
    rows = [
        [
            f"`{path}`",
            type_in_words(key) + ("; required" if required else ""),
            f"`{json.dumps(key['default'])}`" if "default" in key else "",
            key.get("description", ""),
        ]
        for path, key, required in fields_of(schema)
        if "$ref" not in key and "properties" not in key
    ]
    page += table(["key", "type", "default", "meaning"], rows)
    shared = schema["properties"]["blueprints"]["additionalProperties"]["properties"]
    names = ", ".join(f"`{name}`" for name, key in shared.items() if key.get("$ref") == f"#/properties/{name}")
    return page + f"\nA blueprint also takes {names}, and `setup_network` with the keys of `network`.\n"


def generated(daemon: str) -> dict[str, str]:
    api, policy = (json.loads(subprocess.check_output([daemon, "--describe", what])) for what in ("api", "policy"))
    return {
        "resources/schemas/openrpc.json": json.dumps(api, indent=1, ensure_ascii=False) + "\n",
        "resources/schemas/paddock.schema.json": json.dumps(policy, indent=1, ensure_ascii=False) + "\n",
        "docs/reference/api-methods.md": api_page(api),
        "docs/reference/policy-keys.md": policy_page(policy),
    }


def main(arguments: list[str]) -> int:
    only_check = arguments[:1] == ["--check"]
    if len(arguments) != 2 + only_check:
        sys.exit(__doc__)
    daemon, checkout = arguments[-2:]
    stale = 0
    for name, content in generated(daemon).items():
        path = Path(checkout, name)
        if path.exists() and path.read_bytes() == content.encode():
            continue
        if only_check:
            print(f"{name} is stale; run: cmake --build build --target generated")
            stale = 1
        else:
            path.write_bytes(content.encode())
    return stale


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
