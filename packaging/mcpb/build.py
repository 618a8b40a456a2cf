"""Builds the Claude Desktop bundle with the packer, mcpb. Given where it will be published, also
writes the MCP registry's server.json beside it."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import tomlkit

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PACKER = "@anthropic-ai/mcpb@2.1.2"
# Its user may have no terminal, so it comes with every report format.
EXTRAS = ("office", "pdf")
# The host waits while uv installs, and has no use for our client.
CLIENT_ONLY = ("openai", "pydantic-ai", "sourcebrief[")


def stage(folder: Path) -> None:
    """Fills `folder` with what the bundle holds. The host's uv installs the dependencies."""
    project: Any = tomlkit.parse((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    about, wheel = project["project"], project["tool"]["hatch"]["build"]["targets"]["wheel"]
    extras = about["optional-dependencies"]
    needed = [*about["dependencies"], *(each for extra in EXTRAS for each in extras[extra])]
    about["dependencies"] = [each for each in needed if not each.startswith(CLIENT_ONLY)]
    about["optional-dependencies"] = {
        name: packages for name, packages in extras.items() if not packages[0].startswith(CLIENT_ONLY)
    }
    wheel["packages"].remove("client_agent")
    del project["dependency-groups"], about["scripts"]["sourcebrief-agent"]
    # The versions that were tested; and no compiling of them all, ahead of the first start.
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    project["tool"]["uv"] = {"constraint-dependencies": pins}
    (folder / "pyproject.toml").write_text(tomlkit.dumps(project), encoding="utf-8")
    manifest = json.loads((HERE / "manifest.json").read_text(encoding="utf-8"))
    manifest["version"] = about["version"]
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2), encoding="utf-8")
    for part in (*wheel["packages"], *wheel.get("force-include", ())):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in (HERE / "server.py", ROOT / "README.md", ROOT / "LICENSE"):
        shutil.copy(file, folder)


def build(output: Path) -> None:
    packer = shutil.which("mcpb") or sys.exit(f"The packer is not on the PATH. Run: npm install -g {PACKER}")
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        stage(Path(folder))
        # It validates the manifest first, and packs nothing if that fails.
        subprocess.run([packer, "pack", folder, str(output)], check=True)


def list_in_registry(bundle: Path, namespace: str, url: str) -> None:
    entry = json.loads((ROOT / "server.json").read_text(encoding="utf-8"))
    entry["name"] = entry["name"].replace("NAMESPACE", namespace)
    entry["packages"][0] |= {"identifier": url, "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest()}
    bundle.with_name("server.json").write_text(json.dumps(entry, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=ROOT / "dist/sourcebrief.mcpb")
    parser.add_argument("--registry", nargs=2, metavar=("NAMESPACE", "URL"))
    given = parser.parse_args()
    build(given.output.absolute())
    if given.registry:
        list_in_registry(given.output, *given.registry)
