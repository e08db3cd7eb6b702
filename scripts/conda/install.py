"""Installs conda-forge packages where there is no conda. Usage: install.py PREFIX PACKAGE..."""

import asyncio
import sys

import rattler


async def install(prefix: str, packages: list[str]) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, target_prefix=prefix, show_progress=False)


asyncio.run(install(sys.argv[1], sys.argv[2:]))
