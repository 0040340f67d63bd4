#!/usr/bin/python3
"""Holds a SARIF file to the standard's object model: no unknown property, and none missing that is required.

The model is Debian's python3-sarif-python-om, which is generated from the SARIF 2.1.0 schema. Only the system's Python
finds it. It does not give the properties' types.
"""
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import attr
import sarif_om

# The class of the objects that a property holds, where that is not the property's own name in the singular.
CLASSES = {"driver": "ToolComponent", "frames": "StackFrame", "relatedLocations": "Location",
           "rules": "ReportingDescriptor", "shortDescription": "MultiformatMessageString",
           "toolExecutionNotifications": "Notification", "originalUriBaseIds": "ArtifactLocation"}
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


if __name__ == "__main__":
    sys.exit("\n".join(problems(json.loads(Path(sys.argv[1]).read_bytes()), sarif_om.SarifLog)) or None)
