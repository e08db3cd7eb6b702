"""`echoexam init`, and the steps that it suggests."""

import os

from harness import echoexam, episodes, refused, report
from own_code import bare_python


def test_what_it_writes_goes_green_with_a_bare_python(tmp_path):
    folder = tmp_path / "new/my exam"
    said = echoexam("init", folder).stdout
    variables = {**os.environ, "ECHOEXAM_PYTHON": bare_python(tmp_path / "env")}
    steps = [line.split()[1:] for line in said.splitlines() if line.startswith("  echoexam ")]
    assert [step[0] for step in steps] == ["run", "audit"]
    for step in steps:
        echoexam(*step, cwd=folder, env=variables)
    assert report(folder / "runs/1")["verdict"] == "green"
    assert {row["success"] for row in episodes(folder / "runs/1") if row["arm"] == "mine"} == {"1"}


def test_it_fills_an_existing_folder_but_replaces_nothing(tmp_path):
    (tmp_path / "protocol.json").write_text("mine")
    refused("output_exists", "init", tmp_path)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("protocol.json", "mine")]
    (tmp_path / "protocol.json").rename(tmp_path / "notes")
    echoexam("init", ".", cwd=tmp_path)
    assert sorted(p.name for p in tmp_path.iterdir()) == ["agent.py", "notes", "protocol.json"]
