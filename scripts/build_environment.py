"""Builds the conda packages of environment.yml in a folder, on a machine without conda.

Usage: python scripts/build_environment.py environment.yml FOLDER   (needs py-rattler and PyYAML)
"""

import asyncio
import sys
from pathlib import Path

import rattler
import yaml


async def build(description: Path, folder: Path) -> None:
    wanted = yaml.safe_load(description.read_text(encoding="utf-8"))
    # The one entry that is not text is the pip section, which the Makefile installs.
    specs = [entry for entry in wanted["dependencies"] if isinstance(entry, str)]
    records = await rattler.solve(wanted["channels"], specs, virtual_packages=rattler.VirtualPackage.detect())
    print(f"Installing {len(records)} packages in {folder}", flush=True)
    await rattler.install(records, folder.resolve(), show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    asyncio.run(build(Path(sys.argv[1]), Path(sys.argv[2])))
