"""The JSON Schema agrees with the parser."""

import json
import subprocess

import jsonschema
import pytest
from harness import PROGRAMS, ROOT

STORED = ROOT / "schemas/protocol.schema.json"
SHIPPED = [*ROOT.glob("protocols/*.json"), *ROOT.glob("examples/*/protocol*.json")]


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(STORED.read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_stored_schema_is_that_of_the_parsers_tables():
    made = subprocess.check_output([PROGRAMS / "drive_schema"], text=True)
    assert json.loads(made) == json.loads(STORED.read_text()), "run `make schema`"


@pytest.mark.parametrize("path", sorted(SHIPPED), ids=lambda path: str(path.relative_to(ROOT)))
def test_shipped_protocols_fit_it(validator, path):
    validator.validate(json.loads(path.read_text()))


@pytest.mark.parametrize(
    "change",
    [
        {"block": 1},
        {"blocks": "10"},
        {"alpha": 0.5},
        {"seeds": "secret"},
        {"seeds": {"first": -1}},
        {"worlds": {"a": {"id": "MiniGrid-Nowhere-v0"}}},
        {"arms": {"a": {"agent": "random", "files": []}}},
        {"arms": {"a": {"agent": "random", "batch": 0}}},
        {"claims": [{"name": "a", "require": [{"test": "t-test"}]}]},
    ],
    ids=json.dumps,
)
def test_it_refuses_mistakes(validator, change):
    sound = json.loads((ROOT / "protocols/memoria-x-dev.json").read_text())
    assert validator.is_valid(sound)
    assert not validator.is_valid(sound | change)
