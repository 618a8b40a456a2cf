"""A report from a recipe, on today's data."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import anyio.to_thread

from tools.core.caller import Reply
from tools.core.names import suggest
from tools.core.problem import Problem
from tools.publish.saved import RECIPE
from tools.recipes.baseline import Memory, Seen, news, reader_of, subject_of
from tools.recipes.changes import notice
from tools.recipes.folder import recipe_files
from tools.recipes.params import Value, as_text, values_for
from tools.recipes.recipe import Baseline, Recipe, read_recipe
from tools.recipes.save import prepare, with_text, write
from tools.recipes.steps import run_steps
from tools.report.gathered import Failure, Gathered
from tools.report.grammar.faults import SAY_SO
from tools.report.resolve import resolve
from tools.report.wording import WORDING
from tools.runtime.call import Call
from tools.runtime.watch import watched

_MOST_LISTED = 10
_NO_VALUES = {words.no_value for words in WORDING.values()}


def find_recipe(call: Call, name: str) -> Path:
    """One in the config's folder, or a saved report's. A name is only compared: it is no path."""
    offered = recipe_files(call.config, call.caller.sources, call.tools)
    folders = call.workspace.report_folders
    saved = {path.parent.name: path for each in folders for path in each.glob(f"[!.]*/{RECIPE}")}
    if path := (saved | offered).get(name.removesuffix(".toml")):
        return path
    hint = suggest(name, offered) or f"Put its file in {call.config.recipes}, or give a saved report's id."
    raise Problem.bad_request(f"There is no recipe {name}.", hint)


async def replay(call: Call, path: Path, given: Mapping[str, Any], formats: Sequence[str]) -> Reply:
    recipe = read_recipe(path)
    await anyio.to_thread.run_sync(call.workspace.require_room_for_a_report)
    formats = formats or recipe.formats
    await anyio.to_thread.run_sync(prepare, recipe.markdown, formats)
    zone = call.config.timezone
    values = values_for(recipe.params, given, datetime.now(ZoneInfo(zone)).date())
    other_params = {
        name: value
        for name, value in given.items()
        if (default := recipe.params[name].default) is None or as_text(value) != as_text(default)
    }
    thread = f"recipe-{secrets.token_hex(8)}"
    memory = Memory(call.workspace.folder / "baselines", recipe, call.workspace.scope)
    probing = asyncio.create_task(_still_down(call, recipe))
    try:
        outcome = await run_steps(call, recipe, values, thread, memory.seen)
        down = await probing
    finally:
        probing.cancel()

    def work() -> Reply:
        earlier = [
            Failure(each.source, each.kind, "earlier") for each in recipe.failures if each.source not in down
        ]
        gathered = Gathered(
            call.store,
            call.tools,
            call.workspace.thread(thread).entries(),
            [*earlier, *(Failure(source, kind) for source, kind in down.items()), *outcome.failures],
            call.source_names(),
            outcome.handles,
            outcome.sources,
            recipe.links,
            may_be_null=[label for label, text in recipe.figures.items() if text in _NO_VALUES],
            footings=memory.baseline.footings if memory.baseline else {},
            written=recipe.written,
        )
        texts = {name: as_text(value) for name, value in values.items()}
        resolved = resolve(recipe.title, recipe.markdown, gathered, zone, texts)
        memory.learn(resolved, outcome.seen)
        is_alike = _asks_the_same(recipe, other_params, values, reader_of(call))
        as_run = _as_run(recipe, other_params, formats, memory.baseline, outcome.seen, is_alike)
        since, changed_count = notice(as_run, resolved, other_params)
        since.news += news(resolved, memory.baseline)
        resolved.report.replay = since
        saved, reply = write(call, resolved, as_run, formats)
        faults = [f"{text}: {cause.removesuffix(SAY_SO)}" for text, cause in resolved.faults.items()]
        extra = {
            "held_back": resolved.report.objections[:_MOST_LISTED],
            "dated": resolved.dated[:_MOST_LISTED],
            "unresolved": len(faults),
            "changed_count": changed_count,
            "changed": [change.model_dump() for change in since.changes[:_MOST_LISTED]],
            "notes": [*reply.get("notes", []), *outcome.notes, *faults[:_MOST_LISTED]],
        }
        return with_text(call, saved, reply | {key: value for key, value in extra.items() if value})

    return await anyio.to_thread.run_sync(work)


async def _still_down(call: Call, recipe: Recipe) -> dict[str, str]:
    """Probes the sources that had given nothing. Gives each one's kind of outage."""
    down: dict[str, str] = {}

    async def probe(name: str) -> None:
        try:
            source = call.sources.get(name)
            context = call.context(source)
            await watched(context.deadline, lambda: source.check(context))
        except Problem as problem:
            down[name] = problem.kind if problem.is_outage else "unavailable"

    failed = {each.source for each in recipe.failures if each.gave_nothing}
    await asyncio.gather(*(probe(name) for name in call.source_names() if name in failed))
    return down


def _asks_the_same(
    recipe: Recipe, given: Mapping[str, Any], values: Mapping[str, Value], reader: str
) -> bool:
    """Whether this run is about what the recipe's figures were about, dates aside."""
    if any(recipe.params[name].kind != "date" for name in given):
        return False
    subject = recipe.baseline and recipe.baseline.figures_for
    return subject == subject_of(recipe.steps, values, reader) if subject else not reader


def _as_run(
    recipe: Recipe,
    given: Mapping[str, Any],
    formats: Sequence[str],
    baseline: Baseline | None,
    seen: Seen,
    is_alike: bool,
) -> Recipe:
    """The new report's own recipe. Its text is as old as before, so its date and baseline stay.

    So do its figures, unless they were those of another subject.
    """
    params = {
        name: param.model_copy(update={"type": param.kind, "default": given[name]})
        if name in given
        else param
        for name, param in recipe.params.items()
    }
    if baseline:
        kept = (baseline.landmarks if is_alike else {}) | seen.landmarks
        baseline = baseline.model_copy(update={"landmarks": kept, "columns": baseline.columns | seen.columns})
    figures = recipe.figures if is_alike else {}
    return recipe.model_copy(
        update={"params": params, "formats": list(formats), "baseline": baseline, "figures": figures}
    )
