"""Prints what this interpreter needs mounted. It is run alone, with -c, outside the sandbox."""

import sys

# With -c, the working folder is on the path. Nothing may be imported from there.
sys.path[:] = [entry for entry in sys.path if entry]


def editable_modules(folder: str) -> list[str]:
    """The top-level names of the packages that are installed there as editable."""
    import json
    from pathlib import Path

    names = []
    for origin in Path(folder).glob("*.dist-info/direct_url.json"):
        if json.loads(origin.read_bytes()).get("dir_info", {}).get("editable"):
            listed = origin.with_name("top_level.txt")
            guess = origin.parent.name.partition("-")[0].lower()
            names += listed.read_text("utf-8").split() if listed.exists() else [guess]
    return names


def hooked_paths(folders: list[str]) -> list[str]:
    """An editable install may reach its code through an import hook, and not through the path."""
    import importlib.util

    paths: list[str] = []
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            paths += getattr(module, "MAPPING", {}).values()
    for folder in folders:
        for name in filter(str.isidentifier, editable_modules(folder)):
            spec = importlib.util.find_spec(name)
            if spec:
                paths += spec.submodule_search_locations or [spec.origin or ""]
    return paths


def main() -> None:
    import json
    import os
    import site

    if sys.hexversion < 0x030A0000:
        sys.exit(f"this is Python {sys.version.split()[0]}")
    sites = [*site.getsitepackages(), site.getusersitepackages()]
    sites = [folder for folder in sites if folder in sys.path]
    own = [sys.executable, sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix]
    # Debian links sitecustomize into /etc, and some installers link each package into a store.
    own += [getattr(sys.modules.get("sitecustomize"), "__file__", None) or "", *sites]
    own += [entry.path for folder in sites for entry in os.scandir(folder) if entry.is_symlink()]
    paths = dict.fromkeys(own, False)
    for path in [*sys.path, *hooked_paths(sites)]:
        paths.setdefault(path, True)
    needs = {
        "executable": sys.executable,
        "paths": {
            path: editable
            for path, editable in paths.items()
            if os.path.isabs(path) and os.path.exists(path)
        },
        "user_base": site.getuserbase() if site.getusersitepackages() in sites else None,
    }
    print("\n" + json.dumps(needs), end="")


if __name__ == "__main__":
    main()
