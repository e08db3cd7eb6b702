"""The commands of docs/evidence.md, as they stand there."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ROOT, report


def test_a_sealed_exam_and_shards_by_the_page_alone(tmp_path):
    folder = shutil.copytree(ROOT / "examples/python-agent", tmp_path / "exam")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/evidence.md").read_text(), re.S)
    search = f"{BUILD}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(
        ["sh", "-e", "-c", "".join(blocks)],
        cwd=folder,
        env=os.environ | {"PATH": search},
        check=True,
    )
    audit = json.loads((folder / "audit.json").read_text())
    assert (audit["verdict"], audit["grade"]) == ("green", "sealed")
    assert all(audit["levels"].values())
    assert {"commitment", "signature"} <= {check.split(":")[0] for check in audit["checks"]}
    assert report(folder / "runs/merged")["costs"]["episodes"] > 0
