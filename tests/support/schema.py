"""Holds real records against the schema that ships."""

import json
from pathlib import Path

import jsonschema

import jetbench.record

SCHEMA_FILE = Path(jetbench.record.__file__).with_name("record.schema.json")


def _closed_validator():
    """Users' readers must let new keys pass. Here, a key without a type is a fault."""
    schema = json.loads(SCHEMA_FILE.read_text())
    for definition in schema["definitions"].values():
        definition["additionalProperties"] = False
    return jsonschema.Draft7Validator(schema)


_VALIDATOR = _closed_validator()


def faults_in(saved):
    errors = _VALIDATOR.iter_errors(saved)
    return [f"{list(error.absolute_path)}: {error.message[:200]}" for error in errors]


def well_typed(saved):
    assert faults_in(saved) == []
    return saved
