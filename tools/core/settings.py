"""Typed tables of the config, and errors that say how to mend them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, ValidationInfo

from tools.core.names import suggest
from tools.core.problem import Problem


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
"""A path that is relative to the config file."""


def _is_http(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("it must start with http:// or https:// and a host")
    return url


HttpUrl = Annotated[str, AfterValidator(_is_http)]


def as_list(value: object) -> object:
    """For a key that takes one text or several."""
    return [value] if isinstance(value, str) else value


class Settings(BaseModel):
    """One table of a TOML file. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class SourceSettings(Settings):
    """What every source takes. A kind adds its own keys in a subclass."""

    kind: str
    description: str = ""
    timeout_s: float | None = Field(default=None, gt=0)
    max_wait_s: float | None = Field(default=None, gt=0)
    cache_s: float | None = Field(default=None, ge=0)


class Limits(Settings):
    timeout_s: float = Field(default=10, gt=0)
    max_wait_s: float = Field(default=300, gt=0)
    max_rows: int = Field(default=10_000_000, gt=0)
    max_bytes: int = Field(default=4_000_000_000, gt=0)
    reply_bytes: int = Field(default=6000, ge=500)
    store_bytes: int = Field(default=20_000_000_000, gt=0)
    keep_days: float = Field(default=7, gt=0)
    calls_at_once: int = Field(default=32, gt=0)


S = TypeVar("S", bound=BaseModel)


def validated(model: type[S], table: Mapping[str, Any], where: str, folder: Path) -> S:
    """`table` as a `model`. `where` is its dotted name, such as `sources.shop`; paths start at `folder`."""
    try:
        return model.model_validate(table, context={"folder": folder})
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = [str(part) for part in first["loc"]]
    key = ".".join(filter(None, [where, *path]))
    if first["type"] == "extra_forbidden":
        raise Problem.bad_request(f"Unknown setting {key}.", suggest(path[-1], _keys(model, path[:-1])))
    if first["type"] == "missing":
        raise Problem.bad_request(f"The setting {key} is missing.", f"Add {path[-1]} = … to that table.")
    reason = first["msg"].removeprefix("Value error, ").rstrip(".")
    raise Problem.bad_request(f"The setting {key} is wrong: {reason}.", "Correct it in the file.")


def _keys(annotation: Any, path: list[str]) -> list[str]:
    """The keys of the table at `path` below a model, through unions, lists and dicts."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for inner in get_args(annotation) for key in _keys(inner, path)]
    fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
    for depth, part in enumerate(path):
        if part in fields:
            return _keys(fields[part].annotation, path[depth + 1 :])
    return list(fields)
