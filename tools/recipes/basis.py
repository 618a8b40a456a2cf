"""What a report was written from, kept in its folder so that it can be read back and revised."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from tools.core.doubt import Doubt
from tools.core.problem import Problem
from tools.publish.saved import SavedReport
from tools.recipes.arguments import params_used, with_params, with_results_renamed
from tools.recipes.params import Value, as_text
from tools.recipes.recipe import Recipe
from tools.report.appendix import origins_behind
from tools.report.gathered import Failure, Gathered
from tools.report.grammar.references import rename_results
from tools.report.model import Evidence
from tools.report.privacy import for_readers, without_link_keys, without_secrets
from tools.report.resolve import Resolved
from tools.results.result import Origin
from tools.runtime.call import Call

_WORDED_ALREADY = "noted"  # a kind of doubt that has no sentence of its own


class Basis(BaseModel):
    """Reports get forwarded, so it holds no cell or secret, and no more of other calls than the banner."""

    format: Literal[1] = 1
    title: str
    markdown: str
    """As it was written, with handles."""
    origins: dict[str, Origin]
    """Of the evidence, by handle, without their ancestors."""
    failures: list[Failure] = Field(default_factory=list)
    answered: list[str] = Field(default_factory=list)
    """The sources that were consulted, and not missing."""


def basis_of(
    resolved: Resolved, title: str, markdown: str, gathered: Gathered, values: Collection[str]
) -> Basis:
    """`values` are those of the recipe's parameters: any other was left out of it as a secret."""
    origins, report = origins_behind(resolved.results), resolved.report
    absent = {*report.not_consulted, *(each.source for each in report.banner.missing)}
    return Basis(
        title=title,
        markdown=without_link_keys(markdown),
        origins={handle: _forwardable(origin, values) for handle, origin in origins.items()},
        failures=[replace(each, message=for_readers(each.message)) for each in gathered.failures],
        answered=[source for source in gathered.sources if source not in absent],
    )


def _forwardable(origin: Origin, values: Collection[str]) -> Origin:
    safe = origin.model_copy(
        update={
            "ancestors": {},
            "written": None,
            "allowed_by": origin.allowed_by and _forwardable(origin.allowed_by, values),
            "arguments": {key: value for key, value in origin.arguments.items() if key != "params"},
            "params": {name: value for name, value in origin.params.items() if as_text(value) in values},
            "gap": origin.gap and for_readers(origin.gap),
            "doubts": [replace(doubt, note=for_readers(doubt.note)) for doubt in origin.doubts],
        }
    )
    return Origin.model_validate(_masked(safe.model_dump(mode="json")))


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    return without_secrets(value) if isinstance(value, str) else value


def pieced_together(
    call: Call, saved: SavedReport, recipe: Recipe | None, values: Mapping[str, Value]
) -> Basis:
    """For a report from before folders held one: from its appendix, its banner and its recipe."""
    report = saved.report
    handles = {entry.name: entry.result for entry in report.evidence}
    return Basis(
        title=rename_results(recipe.title, handles) if recipe else report.title,
        markdown=rename_results(recipe.markdown, handles) if recipe else "",
        origins={entry.result: _origin(call, saved, entry, recipe, values) for entry in report.evidence},
        failures=[
            Failure(each.source, "unavailable", "step", message=each.reason) for each in report.banner.missing
        ],
    )


def _is_estimate(entry: Evidence, evidence: Sequence[Evidence]) -> bool:
    return entry.tool == "find_themes" or any(_is_estimate(evidence[n - 1], evidence) for n in entry.parents)


def _origin(
    call: Call, saved: SavedReport, entry: Evidence, recipe: Recipe | None, values: Mapping[str, Value]
) -> Origin:
    evidence = saved.report.evidence
    parents = {evidence[number - 1].name: evidence[number - 1].result for number in entry.parents}
    step = next((each for each in (recipe.steps if recipe else ()) if entry.name in each.names), None)
    arguments, dialect = {"query": entry.query}, "duckdb" if parents else None
    with suppress(Problem):
        if step and (tool := call.tools.get(step.tool)):
            arguments = with_params(step, tool, with_results_renamed(tool, step.arguments, parents), values)
        if not parents and entry.source in call.source_names():
            dialect = getattr(call.sources.get(entry.source), "dialect", None)
    is_estimate = _is_estimate(entry, evidence)
    # Its notes say, in this order, that it is incomplete, empty or estimated; then come its warnings.
    warnings = entry.notes[(not entry.complete) + (not entry.row_count) + is_estimate :]
    return Origin(
        tool=entry.tool,
        arguments=arguments,
        params={name: values[name] for name in params_used(step, values)} if step else {},
        source=None if parents else entry.source,
        dialect=dialect if entry.tool == "sql_query" else None,
        part=step.page_tables.get(entry.name) if step else None,
        time=entry.time,
        count=entry.row_count,
        gap=None if entry.complete else " ".join(entry.notes[:1]) or "Rows were missing.",
        estimate=is_estimate,
        doubts=[Doubt(_WORDED_ALREADY, note) for note in warnings],
        parents=list(parents.values()),
    )
