"""Finds a source's definitions, and reads them again when a file changes."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from tools.core.files import version_of
from tools.core.problem import Problem
from tools.definitions.model import Definitions

MAX_BYTES = 500_000_000
_SEMANTICS, _MANIFEST = "semantic_manifest.json", "manifest.json"

_Stamp = tuple[int, ...] | None


def own_file(folder: Path, source: str) -> Path:
    """Beside the config. It is read without being named there, and last, so that it may override."""
    return folder / f"{source}.definitions.toml"


def files_of(named: Sequence[Path], own: Path) -> list[Path]:
    files = [file for path in named for file in _files_at(path)]
    return list(dict.fromkeys([*files, own] if own.exists() else files))


def _files_at(path: Path) -> list[Path]:
    if not (path.is_dir() or path.name in (_SEMANTICS, _MANIFEST)):
        return [path]
    folder = path if path.is_dir() else path.parent
    for place in (folder, folder / "target"):
        if found := [place / name for name in (_MANIFEST, _SEMANTICS) if (place / name).exists()]:
            return found
    return [path]


def read_definitions(files: Sequence[Path]) -> Definitions:
    """The same object for as long as the files are unchanged. A file that cannot be read fails alone."""
    return _read(tuple((path, _stamp(path)) for path in files))


def _stamp(path: Path) -> _Stamp:
    try:
        return version_of(path)
    except OSError:
        return None


@lru_cache(maxsize=64)
def _read(files: tuple[tuple[Path, _Stamp], ...]) -> Definitions:
    found, dialects = Definitions(), dict[Path, str | None]()
    for path, stamp in files:
        try:
            if path.is_dir():
                raise Problem.bad_request(f"It holds no {_SEMANTICS}.", "In a dbt project, run `dbt parse`.")
            if stamp and path.stat().st_size > MAX_BYTES:
                raise Problem.refused(f"It has over {MAX_BYTES:,} bytes.", "Export only what reports need.")
            _read_file(path, found, dialects)
        except Problem as problem:
            found.refuse("file", path.name, str(problem))
        except FileNotFoundError:
            found.refuse("file", path.name, f"There is no file {path}. Correct the source's definitions.")
        except UnicodeDecodeError:
            found.refuse("file", path.name, "It is not UTF-8 text. Save it as that.")
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:300]
            found.refuse("file", path.name, f"It cannot be read: {reason}. Mend it, or export it again.")
    return found


def _read_file(path: Path, found: Definitions, dialects: dict[Path, str | None]) -> None:
    text, suffix = path.read_text(encoding="utf-8-sig"), path.suffix.lower()
    if suffix == ".toml":
        from tools.definitions.own import read_own

        read_own(text, found)
    elif suffix == ".json" and "semantic_model" not in (document := json.loads(text)):
        from tools.definitions import dbt

        if "nodes" in document:
            dialects[path.parent] = dbt.read_descriptions(document, found)
        else:
            dbt.read_semantics(document, dialects.get(path.parent), found)
    else:
        from tools.definitions.ossie import read_ossie

        read_ossie(text, found)
