"""Gives the versions and hashes of installed packages, without importing any."""

import hashlib
import importlib.metadata
import importlib.util
import os
import platform
from collections.abc import Iterator
from pathlib import Path

from .wire import Message, Wire


def files_of(root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        yield from (Path(folder, name) for name in sorted(names))


def tree_hash(roots: list[Path]) -> str:
    """SHA-256 of a listing like sha256sum's, with paths from the folder that holds each root."""
    listing = hashlib.sha256()
    for root in roots:
        for path in filter(Path.is_file, files_of(root)):
            digest = hashlib.sha256()
            with path.open("rb") as file:
                while chunk := file.read(1 << 20):
                    digest.update(chunk)
            name = os.fsencode(path.relative_to(root.parent))
            listing.update(digest.hexdigest().encode() + b"  " + name + b"\n")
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


def describe(message: Message) -> Message:
    found = {name: roots_of(name) for name in sorted(map(str, message["modules"]))}
    versions = {name: version_of(name) for name, roots in found.items() if roots}
    if None in versions.values():  # a module's name need not be its distribution's
        owners = importlib.metadata.packages_distributions()
        for name, version in versions.items():
            versions[name] = version or version_of(min(owners.get(name, [name])))
    return {
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "packages": {
            name: {"version": version, "sha256": tree_hash(found[name])}
            for name, version in versions.items()
        },
    }


def main() -> None:
    Wire().serve(describe)
