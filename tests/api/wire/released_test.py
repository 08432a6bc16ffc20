"""Holds the API that the daemon describes against each released description. usage: released_test.py PADDOCKD"""

import copy
import json
import subprocess
import sys
import unittest
from pathlib import Path

RELEASED = sorted(Path(__file__).parent.glob("released/*.json"))

# Where a release's description differed from what its own daemon sent.
ERRATA = {
    "0.1.0.json": [
        "host.status result.privilege was ['string'] and is ['null', 'string']",
        "audit.search result.found[].excerpt is gone",  # It is in the event.
        "review.patch result.merged is gone",
    ]
}


def inlined(node, api):
    """With references replaced, and "or null" as a type."""
    if isinstance(node, list):
        return [inlined(item, api) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return inlined(api["components"]["schemas"][node["$ref"].rsplit("/", 1)[1]], api)
    node = {key: inlined(value, api) for key, value in node.items()}
    if node.get("oneOf", [])[1:] == [{"type": "null"}]:
        return node["oneOf"][0] | {"type": [*types(node["oneOf"][0]), "null"]}
    return node


def types(schema):
    if "type" not in schema:
        return {"null" if value is None else "string" for value in schema.get("enum", [])}
    named = {schema["type"]} if isinstance(schema["type"], str) else set(schema["type"])
    return named | ({"integer"} if "number" in named else set())


def breaks(old, new, path, is_input):
    """What a program that was written against `old` could trip over."""
    olds, news = (schema.get("oneOf", schema.get("anyOf", [schema])) for schema in (old, new))
    if len(olds) > 1 or len(news) > 1:
        for one in olds:
            yield from min((list(breaks(one, other, path, is_input)) for other in news), key=len)
        return
    # A parameter may always be null, which counts as missing.
    sent, taken = (types(old) - {"null"}, types(new)) if is_input else (types(new), types(old))
    if taken and (not sent <= taken or (not sent and not is_input)):
        yield f"{path} was {sorted(types(old))} and is {sorted(types(new))}"
    if "enum" in new and (lost := set(old.get("enum", [])) - set(new["enum"]) - {None}):
        yield f"{path} lost the values {sorted(lost)}"
    for rule in ("format", "contentEncoding"):
        if rule in old and new.get(rule) != old[rule]:
            yield f"{path} has another {rule}"
    if is_input and (
        new.get("minimum", -1e99) > old.get("minimum", 1e99) or new.get("maximum", 1e99) < old.get("maximum", -1e99)
    ):
        yield f"{path} has a narrower range"
    before, now = set(old.get("required", [])), set(new.get("required", []))
    for name in sorted(now - before if is_input else before - now):
        if not is_input or "properties" in old:
            yield f"{path}.{name} is {'now' if is_input else 'no longer'} required"
    for name, field in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from breaks(field, new["properties"][name], f"{path}.{name}", is_input)
        else:
            yield f"{path}.{name} is gone"
    for inner in ("items", "additionalProperties"):
        if isinstance(old.get(inner), dict) and isinstance(new.get(inner), dict):
            yield from breaks(old[inner], new[inner], path + "[]", is_input)


def parts(api):
    found = {("error", False): api["components"]["schemas"]["ErrorData"]}
    for method in api["methods"]:
        found[method["name"] + " params", True] = {
            "properties": {param["name"]: param["schema"] for param in method["params"]},
            "required": [param["name"] for param in method["params"] if param.get("required")],
        }
        found[method["name"] + " result", False] = method["result"]["schema"]
    for group in ("x-notifications", "x-events"):
        found |= {(f"{group} {name}", False): schema for name, schema in api.get(group, {}).items()}
    return {key: inlined(schema, api) for key, schema in found.items()}


def all_breaks(old, new):
    present = parts(new)
    return [
        fault
        for (name, is_input), schema in parts(old).items()
        for fault in (
            breaks(schema, present[name, is_input], name, is_input)
            if (name, is_input) in present
            else [f"{name} is gone"]
        )
    ]


class WireFormat(unittest.TestCase):
    maxDiff = None

    def test_keeps_what_each_release_described(self):
        self.assertTrue(RELEASED)
        for path in RELEASED:
            self.assertEqual(all_breaks(json.loads(path.read_text()), DESCRIBED), ERRATA.get(path.name, []), path.name)

    def test_each_kind_of_break_is_found(self):
        changed = copy.deepcopy(DESCRIBED)
        methods = {method["name"]: method for method in changed["methods"]}
        changed["methods"].remove(methods["project.forget"])
        tag = next(param for param in methods["snapshot.create"]["params"] if param["name"] == "tag")
        tag["required"] = True
        grant = changed["components"]["schemas"]["Grant"]
        del grant["properties"]["note"]
        grant["properties"]["id"]["type"] = ["string", "null"]
        grant["properties"]["scope"]["enum"].remove("1h")
        grant["required"].remove("target")
        found = all_breaks(json.loads(RELEASED[0].read_text()), changed)
        for fault in (
            "project.forget params is gone",
            "snapshot.create params.tag is now required",
            "grant.list result[].note is gone",
            "grant.list result[].id was ['string'] and is ['null', 'string']",
            "grant.list result[].scope lost the values ['1h']",
            "grant.list result[].target is no longer required",
        ):
            self.assertIn(fault, found)


if __name__ == "__main__":
    DESCRIBED = json.loads(subprocess.check_output([sys.argv.pop(), "--describe", "api"]))
    unittest.main()
