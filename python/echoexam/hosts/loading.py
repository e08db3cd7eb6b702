"""Imports the user's code."""

import importlib
import importlib.util
import os
import sys
from typing import Any

from . import PRELOADED
from .wire import Refusal

FOLDER = "/work"


def import_file(path: str) -> Any:
    """Imports a file as Python runs a script: with its own folder first on the path."""
    path = os.path.normpath(os.path.join(FOLDER, path))
    folder, file = os.path.split(path)
    name = file.removesuffix(".py")
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if name in sys.modules and getattr(sys.modules[name], "__file__", None) != path:
        name = f"{name}_of_the_user"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        if not spec or not spec.loader:
            raise Refusal(f"{path} is not a Python file")
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def import_module(name: str) -> Any:
    """Imports "folder/file.py" or "package.module"."""
    if FOLDER not in sys.path:
        sys.path.insert(0, FOLDER)
    return import_file(name) if name.endswith(".py") else importlib.import_module(name)


def load(reference: str) -> Any:
    """The object that "file.py:Name" or "package.module:Name" stands for."""
    module, _, name = reference.rpartition(":")
    found = import_module(module)
    for part in name.split("."):
        if not hasattr(found, part):
            classes = [key for key, value in vars(found).items() if isinstance(value, type)]
            raise Refusal(
                f"{module} has no {name}; its classes are: {', '.join(classes) or 'none'}"
            )
        found = getattr(found, part)
    return found


def imported_packages() -> list[str]:
    """The top-level modules imported so far, but for Python's own, ours and the declared files."""
    names = {name.partition(".")[0] for name in list(sys.modules)}
    names -= {*PRELOADED, *sys.stdlib_module_names, "echoexam_hosts"}
    files = {name: str(getattr(sys.modules.get(name), "__file__", "")) for name in names}
    return sorted(name for name, file in files.items() if not file.startswith(f"{FOLDER}/{name}"))
