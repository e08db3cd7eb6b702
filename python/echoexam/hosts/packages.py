"""Gives the versions and hashes of installed packages, without importing any."""

import functools
import hashlib
import importlib.metadata
import importlib.util
import os
import platform
from collections.abc import Iterator
from pathlib import Path

from .wire import Message, Wire


def files_of(root: str) -> Iterator[str]:
    if os.path.isfile(root):
        yield root
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        yield from filter(os.path.isfile, [f"{folder}/{name}" for name in sorted(names)])


def file_hash(path: str) -> bytes:
    digest = hashlib.sha256()
    descriptor = os.open(path, os.O_RDONLY)
    while chunk := os.read(descriptor, 1 << 16):
        digest.update(chunk)
    os.close(descriptor)
    return digest.hexdigest().encode()


def tree_hash(roots: list[Path]) -> str:
    """SHA-256 of a listing like sha256sum's, with paths from the folder that holds each root."""
    listing = hashlib.sha256()
    for root in roots:
        for path in files_of(str(root)):
            name = root.name + path.removeprefix(str(root))
            listing.update(file_hash(path) + b"  " + os.fsencode(name) + b"\n")
    return listing.hexdigest()


def roots_of(name: str) -> list[Path]:
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    if not spec:
        return []
    roots = [Path(path) for path in spec.submodule_search_locations or [spec.origin or ""]]
    roots = [root for root in roots if root.is_absolute()]
    # A wheel keeps the C libraries that it carries beside the package.
    return roots + [root.with_name(f"{name}.libs") for root in roots]


def version_of(name: str) -> str | None:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None


owners = functools.cache(importlib.metadata.packages_distributions)


def describe(message: Message) -> Message:
    name = message["module"]
    answer: Message = {"python": f"{platform.python_implementation()} {platform.python_version()}"}
    if roots := roots_of(name):
        # A module's name need not be its distribution's.
        version = version_of(name) or version_of(min(owners().get(name, [name])))
        answer["package"] = {"version": version, "sha256": tree_hash(roots)}
    return answer


def main() -> None:
    Wire().serve(describe)
