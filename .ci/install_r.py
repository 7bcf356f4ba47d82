"""Install R from conda-forge into the folder given."""

import asyncio
import sys

import rattler


async def install(folder: str) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["r-base"], virtual_packages=machine)
    await rattler.install(records, folder, show_progress=False)


asyncio.run(install(sys.argv[1]))
