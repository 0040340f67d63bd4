#!/usr/bin/python3
"""Holds a SARIF file to the standard's object model: no unknown property, and none missing that is required.
Then holds it to what GitHub's "SARIF support for code scanning" requires of an upload.

The model is Debian's python3-sarif-python-om, which is generated from the SARIF 2.1.0 schema. Only the system's Python
finds it. It does not give the properties' types.
"""
import gzip
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import attr
import sarif_om

# The class of the objects that a property holds, where that is not the property's own name in the singular.
CLASSES = {"driver": "ToolComponent", "frames": "StackFrame", "relatedLocations": "Location",
           "rules": "ReportingDescriptor", "shortDescription": "MultiformatMessageString",
           "toolExecutionNotifications": "Notification", "originalUriBaseIds": "ArtifactLocation",
           "fullDescription": "MultiformatMessageString", "help": "MultiformatMessageString",
           "defaultConfiguration": "ReportingConfiguration", "workingDirectory": "ArtifactLocation"}
FREE_FORM = {"partialFingerprints", "properties"}


def problems(value: dict, model: type) -> Iterator[str]:
    fields = {field.metadata["schema_property_name"]: field for field in attr.fields(model)}
    for name, field in fields.items():
        if field.default is attr.NOTHING and name not in value:
            yield f"a {model.__name__} lacks '{name}'"
    for name, held in value.items():
        if name not in fields or held is None:
            yield f"a {model.__name__} cannot have '{name}': {json.dumps(held)}"
        elif isinstance(held, dict | list) and name not in FREE_FORM:
            members = held if isinstance(held, list) else held.values() if name == "originalUriBaseIds" else [held]
            inner = getattr(sarif_om, CLASSES.get(name, name[0].upper() + name[1:].removesuffix("s")))
            for member in members:
                yield from problems(member, inner)


def location_problems(location: dict) -> Iterator[str]:
    artifact, region = (location["physicalLocation"][key] for key in ("artifactLocation", "region"))
    if not re.fullmatch(r"(file:///|(?!/))([A-Za-z0-9/._~-]|%[0-9A-F]{2})+", artifact["uri"]):
        yield f"'{artifact['uri']}' is neither a relative URI nor a file's"
    if not (1 <= region["startLine"] <= region["endLine"] and 1 <= region["startColumn"] <= region["endColumn"]):
        yield f"{region} is no region"


def upload_problems(content: bytes) -> Iterator[str]:
    """A required property that is missing raises KeyError."""
    document = json.loads(content)
    [run] = document["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    limits = [("compressed bytes", len(gzip.compress(content)), 1, 10_000_000), ("rules", len(rules), 1, 25_000),
              ("results", len(results), 0, 25_000), ("characters in $schema", len(document["$schema"]), 1, 1024)]
    for rule in rules:
        limits += [(f"characters in {key} of {rule['id']}", len(rule[key]["text"]), 1, 1024)
                   for key in ("shortDescription", "fullDescription", "help")]
        limits.append((f"tags of {rule['id']}", len(rule["properties"]["tags"]), 0, 10))
    for result in results:
        related = result.get("relatedLocations", [])
        limits += [("primary locations", len(result["locations"]), 1, 1), ("related locations", len(related), 0, 99)]
        if rules[result["ruleIndex"]]["id"] != result["ruleId"] or not result["message"]["text"]:
            yield f"a result for {result['ruleId']} has another rule's index, or no message"
        links = re.findall(r"(?<!\\)]\((\d+)\)", result["message"]["text"])
        if links != [str(location["id"]) for location in related]:
            yield f"a message links to {links}, and not to each related location"
        for location in result["locations"] + related:
            yield from location_problems(location)
    yield from (f"there are {count} {what}" for what, count, least, most in limits if not least <= count <= most)
    if len({result["partialFingerprints"]["primaryLocationLineHash"] for result in results}) != len(results):
        yield "two results would be one alert"


if __name__ == "__main__":
    saved = Path(sys.argv[1]).read_bytes()
    sys.exit("\n".join([*problems(json.loads(saved), sarif_om.SarifLog), *upload_problems(saved)]) or None)
