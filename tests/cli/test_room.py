"""`validate` on packages, and the `room` commands."""

import hashlib
import json
import os
import shutil

import jsonschema
import pytest
from harness import ROOT, echoexam, refused
from PIL import Image
from rooms import EXAMPLE

FINGERPRINT = "18c2efb91a497d2f12725ce563bd0a7e60e13a4913278fa89f90cdbb5b62a1f4"


@pytest.fixture
def room(tmp_path):
    return shutil.copytree(EXAMPLE / "one-wall", tmp_path / "room")


def facts(*arguments):
    without_gazebo = {**os.environ, "ECHOEXAM_GAZEBO": "/nonexistent"}
    return json.loads(echoexam(*arguments, "--json", env=without_gazebo).stdout)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_validate_prints_the_example_s_facts(room):
    (room / ".DS_Store").write_bytes(b"\0")
    hashes = {
        f"{key}_sha256": hashlib.sha256((room / name).read_bytes()).hexdigest()
        for key, name in [("manifest", "manifest.json"), ("sdf", "world.sdf")]
    }
    package = hashlib.sha256(json.dumps(hashes, separators=(",", ":")).encode()).hexdigest()
    found = facts("validate", room)
    assert found == facts("validate", room / "world.sdf")
    assert found.pop("libsdformat")["state"] == "not_installed"
    assert found == {
        **hashes,
        "kind": "room",
        "valid": True,
        "package_sha256": package,
        "fingerprint_sha256": FINGERPRINT,
        "models": 3,
        "role_counts": {"floor": 1, "barrier": 1, "charging_station": 1},
        "roles": {"floor": "floor", "wall": "barrier", "station": "charging_station"},
        "spawn_mm": [-3000, 0, 1000],
        "approach_mm": [3000, 0, 550],
        "attached_cells": {"spawn": 125, "approach": 50},
    }


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda room: (room / "notes.txt").touch(), "package_unknown_entry"),
        (
            lambda room: (room / "protocol.json").symlink_to("manifest.json"),
            "package_symlink_entry",
        ),
        (lambda room: (room / "protocol.json").write_text("{}"), "protocol_hash_mismatch"),
        (lambda room: os.mkfifo(room / "protocol.json"), "file_not_regular"),
        (lambda room: (room / "manifest.json").unlink(), "package_missing_file"),
        (lambda room: os.truncate(room / "world.sdf", 1 << 32), "sdf_too_large"),
    ],
)
def test_a_faulty_folder_is_refused(room, spoil, code):
    assert facts("validate", room)["valid"]
    spoil(room)
    refused(code, "validate", room)


def test_pack_makes_the_example_s_manifest_from_its_sdf(room, tmp_path):
    sdf = shutil.copy(room / "world.sdf", tmp_path / "office.sdf")
    assert "room pack" in refused("package_missing_file", "validate", sdf)
    assert "--spawn" in refused("usage", "room", "pack", sdf, "--out", tmp_path / "new")
    refused("spawn_inside_solid", "room", "pack", sdf, "--spawn", "0,0", "--out", tmp_path / "new")
    assert not (tmp_path / "new").exists()
    packed = facts("room", "pack", sdf, "--spawn", "-3,0", "--out", tmp_path / "new")
    assert packed.items() <= facts("validate", tmp_path / "new").items()
    assert (packed["fingerprint_sha256"], packed["spawn_mm"]) == (FINGERPRINT, [-3000, 0, 1000])


def test_pack_mends_an_edited_package_and_keeps_its_roles(room):
    edit(room / "world.sdf", '"station"', '"pad"')
    (room / "protocol.json").write_text("{}")
    before = (room / "manifest.json").read_bytes()
    assert "room pack" in refused("sdf_hash_mismatch", "validate", room)
    assert "--station" in refused("roles_model_absent", "room", "pack", room)
    refused("roles_duplicate_model", "room", "pack", room, "--station", "floor")
    assert (room / "manifest.json").read_bytes() == before
    assert facts("room", "pack", room, "--station", "pad")["fingerprint_sha256"] == FINGERPRINT
    edit(room / "world.sdf", "3 0 0.1", "3 1 0.1")
    echoexam("room", "pack", room)
    assert facts("validate", room)["approach_mm"] == [3000, 1000, 550]


def test_generate_writes_the_published_room_and_no_seed(tmp_path):
    made = facts("room", "generate", "--split", "B", "--seed", 4, "--out", tmp_path / "b")
    assert made["fingerprint_sha256"].startswith("e86fe8445e960677")
    assert made.items() <= facts("validate", tmp_path / "b").items()
    refused("output_exists", "room", "generate", "--out", tmp_path / "b")
    refused("unknown_split", "room", "generate", "--split", "D", "--out", tmp_path / "d")

    schema = json.loads((ROOT / "schemas/room-manifest.schema.json").read_text())
    manifest = json.loads((tmp_path / "b/manifest.json").read_text())
    jsonschema.validate(manifest, schema)
    jsonschema.validate(json.loads((EXAMPLE / "one-wall/manifest.json").read_text()), schema)
    for wrong in [{"seed": 4}, {"spawn_mm": [0, 0]}, {"roles": manifest["roles"][1:]}]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({**manifest, **wrong}, schema)


def test_show_puts_the_wall_between_the_spawn_and_the_station(room, tmp_path):
    text = echoexam("room", "show", room, "--gif", tmp_path / "room.gif").stdout
    row = next(line for line in text.splitlines() if "S" in line)
    assert row.index("S") < row.index("#") < row.index("C")
    with Image.open(tmp_path / "room.gif") as picture:
        colours = [picture.convert("RGB").getpixel((x, 210)) for x in (113, 210, 307)]
    assert colours == [(0, 114, 178), (84, 92, 108), (0, 158, 115)]
