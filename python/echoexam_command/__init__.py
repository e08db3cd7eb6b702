"""Starts the `echoexam` executable that lies in this folder, and names our interpreter to it.

This is a package of its own so that the command does not wait for Gymnasium to be imported.
"""

import os
import sys


def main() -> None:
    os.environ.setdefault("ECHOEXAM_PYTHON", sys.executable)
    # An editable install spreads the package over two folders.
    program = next(filter(os.path.isfile, (f"{folder}/echoexam" for folder in __path__)))
    os.execv(program, [program, *sys.argv[1:]])
