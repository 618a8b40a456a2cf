"""Checks that what `uv run` would install has wheels for each system and Python that we claim."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SYSTEMS = (
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)


def lacking(pins: Path, system: str, python: str) -> str:
    """What uv says against installing these versions there without a compiler."""
    there = ["--python-platform", system, "--python-version", python, "--python", sys.executable]
    command = ["uv", "pip", "compile", "-q", "--no-config", "--no-deps", "--only-binary", ":all:", *there]
    done = subprocess.run([*command, str(pins)], capture_output=True, text=True, check=False)
    return f"{system}, Python {python}: {done.stderr}" if done.returncode else ""


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pythons = [each.rpartition(" ")[2] for each in project["classifiers"] if "Python :: 3." in each]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(4) as pool:
        # `uv run` picks versions for all systems at once, whether or not each has a wheel.
        shutil.copy(ROOT / "pyproject.toml", folder)
        pins = Path(folder, "pins.txt")
        wanted = ["--no-dev", "--extra", "office", "--extra", "pdf"]
        export = ["uv", "export", "-q", "--no-hashes", "--no-emit-project", "--python", sys.executable]
        pins.write_bytes(subprocess.check_output([*export, *wanted], cwd=folder))
        said = list(pool.map(lambda pair: lacking(pins, *pair), product(SYSTEMS, pythons)))
    print(f"{said.count('')} of {len(said)} systems and Pythons have every wheel.")
    sys.exit("".join(said) or 0)


if __name__ == "__main__":
    main()
