"""Adds the licence of each library that a wheel carries. Usage: notices.py CONDA_PREFIX WHEEL"""

import json
import re
import shutil
import sys
from pathlib import Path

prefix, wheel = map(Path, sys.argv[1:])
records = [json.loads(path.read_bytes()) for path in prefix.glob("conda-meta/*.json")]
owners = {file: record for record in records for file in record["files"]}
(metadata,) = wheel.glob("*.dist-info")
# auditwheel puts a hash into each name.
libraries = [re.sub(r"-[0-9a-f]{8}(?=\.)", "", path.name) for path in wheel.glob("*.libs/*")]
for file in ["bin/bwrap", *(f"lib/{name}" for name in libraries)]:
    owner = owners[file]
    shutil.copytree(
        Path(owner["extracted_package_dir"], "info/licenses"),
        metadata / f"licenses/{owner['name']}-{owner['version']}",
        dirs_exist_ok=True,
    )
