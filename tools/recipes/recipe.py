"""The recipe file."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, PositiveInt, model_validator

from tools.core.names import suggest
from tools.core.problem import Problem
from tools.core.settings import Settings, validated
from tools.recipes.params import Param, is_a_name

FORMAT: Final = 1
MAX_STEPS = 1000
LARGEST_FILE = 5_000_000


def _is_a_name(name: str) -> str:
    if not is_a_name(name):
        raise ValueError(f"{name!r} is no name; use up to 64 letters, digits and _, with no digit first")
    return name


Name = Annotated[str, AfterValidator(_is_a_name)]


class Step(Settings):
    """One call. Any other key is an argument of its tool; `with_tool` is an argument named `tool`."""

    model_config = ConfigDict(extra="allow")

    name: Name
    tool: str
    after: list[Name] = Field(default_factory=list)
    """Steps to wait for: a page on no configured domain may be read only once a search has given it."""
    masked: list[str] = Field(default_factory=list)
    """Its arguments in which a secret was written as `***`."""
    page_tables: dict[Name, PositiveInt] = Field(default_factory=dict)
    """Written as `tables`: names for a page's data tables, which count from 1."""

    @model_validator(mode="before")
    @classmethod
    def _tell_tables_apart(cls, table: Any) -> Any:
        # A list under that key is an argument: none is a table.
        if isinstance(table, dict) and isinstance(table.get("tables"), dict):
            return {"page_tables" if key == "tables" else key: value for key, value in table.items()}
        return table

    @property
    def arguments(self) -> dict[str, Any]:
        written = self.model_extra or {}
        return {_ARGUMENT_NAMES.get(key, key): value for key, value in written.items()}

    @property
    def names(self) -> list[str]:
        return [self.name, *self.page_tables]


_ARGUMENT_NAMES = {f"with_{key}": key for key in Step.model_fields}


def as_keys(arguments: dict[str, Any]) -> dict[str, Any]:
    """A tool's arguments as a step's keys, clear of the step's own."""
    return {f"with_{name}" if name in Step.model_fields else name: each for name, each in arguments.items()}


class FailedRequest(Settings):
    """All that a recipe holds of a call that its text does not cite."""

    source: str
    kind: Literal["timeout", "unavailable"]
    gave_nothing: bool = False


class Baseline(Settings):
    """How things stood when the text was written. Anything beyond it holds a run back."""

    warnings: list[str] = Field(default_factory=list)
    untraced: list[str] = Field(default_factory=list)
    doubtful: list[str] = Field(default_factory=list)
    footings: dict[str, dict[str, str]] = Field(default_factory=dict)
    """The signs and orders under each sentence of commentary, by a digest of its words."""
    landmarks: dict[str, str] = Field(default_factory=dict)
    """Of each page's table, by its name and the page's address."""
    columns: dict[str, dict[str, str]] = Field(default_factory=dict)
    """The names and types of each step that others read, for when it is empty or gives no result."""
    lookups: dict[str, bool] = Field(default_factory=dict)
    """For each step with left joins, whether they repeated no row."""
    values: dict[str, str] = Field(default_factory=dict)
    """What the parameters stood for."""
    figures_for: str | None = None
    """A digest of what the steps asked for, dates aside."""


class Recipe(Settings):
    format: Literal[1]
    title: str
    description: str = ""
    written: date | None = None
    formats: list[str] = Field(default_factory=list)
    markdown: str
    only_if: str = ""
    """A true-or-false cell, named as in the text, perhaps after `not`. A run says what it reads."""
    links: list[str] = Field(default_factory=list)
    """Addresses in the text that gathered results held, though none of them is cited."""
    failures: list[FailedRequest] = Field(default_factory=list)
    params: dict[Name, Param] = Field(default_factory=dict)
    steps: list[Step] = Field(default_factory=list, max_length=MAX_STEPS)
    baseline: Baseline | None = None
    figures: dict[str, str] = Field(default_factory=dict)
    """What the figures read when the text was written."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        seen = set()
        for name in (name for step in self.steps for name in step.names):
            if name.lower() in seen:
                raise Problem.bad_request(f"Two steps are named {name}.", "Rename one.")
            seen.add(name.lower())
        for name in {each.same_as for each in self.params.values()}.difference(self.params, [""]):
            raise Problem.bad_request(f"`same_as` names no parameter: {name}.", suggest(name, self.params))
        names = [step.name for step in self.steps]
        for name in {name for step in self.steps for name in step.after}.difference(names):
            raise Problem.bad_request(f"`after` names no step: {name}.", suggest(name, names))
        return self


def read_recipe(path: Path) -> Recipe:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise Problem.refused(f"{path.name} is larger than {LARGEST_FILE:,} bytes.", "Shorten it.")
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Problem.bad_request(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    except UnicodeDecodeError:
        raise Problem.bad_request(f"{path.name} is not UTF-8 text.", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Problem.bad_request(f"{path.name} is not valid TOML: {error}.", "Mend that line.") from None
    if isinstance(table.get("format"), int) and table["format"] > FORMAT:
        raise Problem.bad_request(f"{path.name} was written by a newer Sourcebrief.", "Upgrade this one.")
    try:
        return validated(Recipe, table, "", path.parent)
    except Problem as problem:
        raise Problem.bad_request(f"{path.name}: {problem.message}", problem.hint) from None
