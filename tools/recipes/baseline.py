"""What a replay is compared with: what its recipe records or, failing that, what its first run met."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote_plus

from pydantic import BaseModel, Field, ValidationError

from tools.core.files import private_folder, write_atomically
from tools.core.problem import Problem
from tools.recipes.params import Param, Value, as_text
from tools.recipes.recipe import Baseline, Recipe, Step
from tools.report.check.claims.contradictions import OF_WORDS
from tools.report.gathered import BLANK
from tools.report.model import NO_NUMBER, Table, plain, walk
from tools.report.resolve import Resolved
from tools.results.result import Result
from tools.results.values import type_name
from tools.runtime.call import Call
from tools.runtime.tool import PARAM

_DATE = re.compile(r"\b(?:19|20)\d\d-(?:0[1-9]|1[0-2])(?:-[0-3]\d(?:[ T][\d:]+)?)?\b")
_PARAMETER = re.compile(rf"{PARAM.pattern}|:(\w+)")


def baseline_of(resolved: Resolved) -> Baseline:
    keys = [key for concern in resolved.concerns for key in concern.keys]
    # A recipe's first run is no proof that its words of direction and order were ever true.
    settled = [each.key for each in resolved.doubtful if each.fault not in ("number", *OF_WORDS)]
    return Baseline(
        doubtful=list(dict.fromkeys(settled)),
        warnings=list(dict.fromkeys([*keys, *_null_columns(resolved)])),
        untraced=resolved.report.untraced,
        footings=resolved.footings,
    )


def news(resolved: Resolved, baseline: Baseline | None) -> list[str]:
    """The report's contradictions, warnings and untraced numbers that the baseline lacks."""
    words = resolved.report.words
    found = [
        f"{words.contradicted.format(each.claim)} ({each.key})"
        for each in resolved.doubtful
        if each.fault != "number" and not (baseline and each.key in baseline.doubtful)
    ]
    found = list(dict.fromkeys(found))
    if baseline is None:
        return found
    found += [
        f"{concern.text} ({', '.join(keys)})"
        for concern in resolved.concerns
        if (keys := [key for key in concern.keys if key not in baseline.warnings])
    ]
    found += [
        f"{words.emptied.format(column)} ({key})"
        for key, column in _null_columns(resolved).items()
        if key not in baseline.warnings
    ]
    untraced = [
        words.quoted.format(each) for each in resolved.report.untraced if each not in baseline.untraced
    ]
    return found + [words.untraced.format(words.comma.join(untraced))] * bool(untraced)


def _null_columns(resolved: Resolved) -> dict[str, str]:
    """Those of the report's tables that have rows, and no value in any. By their key in a baseline."""
    report = resolved.report
    return {
        f"null in {entry.name}.{column}": plain(header)
        for table in walk(report.blocks)
        if isinstance(table, Table)
        and table.evidence
        and (entry := report.evidence[table.evidence - 1]).row_count
        for column, header, *cells in zip(table.columns, table.header, *table.rows, strict=True)
        if all(plain(cell) in ("", NO_NUMBER) for cell in cells)
        and column not in resolved.results[entry.number - 1].origin.fields.get(BLANK, ())
    }


def subject_of(
    steps: Sequence[Step], params: Mapping[str, Param], values: Mapping[str, Value], reader: str
) -> str:
    """A digest of what the steps ask, and as whom. It stays when a value or a date moves."""

    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return (
            found[0] if name not in values else " " if params[name].is_time else f" {as_text(values[name])} "
        )

    asked = " ".join(str(each) for step in steps for each in step.arguments.values())
    words = re.findall(r"\w+", _DATE.sub(" ", unquote_plus(_PARAMETER.sub(value, asked))))
    return hashlib.sha256(" ".join([reader, *words]).encode()).hexdigest()[:12]


def reader_of(call: Call) -> str:
    """The user, if the databases know them by an account of their own, and so may show them other rows."""
    user = call.caller.user or ""
    return user if call.config.users.get(user, {}).get("accounts") else ""


def columns_of(result: Result) -> dict[str, str]:
    return {field.name: type_name(field.type) for field in result.schema}


@dataclass
class Seen:
    """How steps' results looked, as in a `Baseline`."""

    landmarks: dict[str, str] = field(default_factory=dict)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    lookups: dict[str, bool] = field(default_factory=dict)

    def over(self, earlier: "Seen | Baseline | _Learnt") -> "Seen":
        return Seen(
            earlier.landmarks | self.landmarks, earlier.columns | self.columns, earlier.lookups | self.lookups
        )


class _Learnt(BaseModel):
    format: Literal[1] = 1
    first_run: Baseline | None = None
    landmarks: dict[str, str] = Field(default_factory=dict)
    columns: dict[str, dict[str, str]] = Field(default_factory=dict)
    lookups: dict[str, bool] = Field(default_factory=dict)


class Memory:
    """What earlier runs of one recipe met. Editing its text or steps starts a new one."""

    def __init__(self, folder: Path, recipe: Recipe, scope: str) -> None:
        identity = recipe.model_dump_json(include={"title", "markdown", "steps", "baseline"})
        self.path = folder / f"{hashlib.sha256(f'{scope} {identity}'.encode()).hexdigest()[:32]}.json"
        try:
            self._learnt = _Learnt.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            self._learnt = _Learnt()
        except ValidationError:
            raise Problem.unavailable(
                f"The recipe's baseline, {self.path}, is damaged or from a newer Sourcebrief.",
                "Upgrade Sourcebrief, or remove the file to make the next run the baseline.",
            ) from None
        self.baseline = recipe.baseline or self._learnt.first_run
        self.seen = Seen().over(self._learnt).over(recipe.baseline or Baseline())

    def learn(self, resolved: Resolved, seen: Seen) -> None:
        """A run with anything missing is no baseline: it has not met all that a whole one does."""
        learnt = _Learnt(first_run=self._learnt.first_run, **vars(seen.over(self._learnt)))
        if self.baseline is None and resolved.report.banner.tone != "missing":
            self.baseline = learnt.first_run = baseline_of(resolved)
        if learnt != self._learnt:
            private_folder(self.path.parent)
            write_atomically(self.path, learnt.model_dump_json(indent=1).encode())
