"""Runs a recipe's steps, each as soon as those that it reads are done."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import anyio
from anyio.to_thread import run_sync

from tools.core.caller import Caller, Reply
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.core.secrets import MASK
from tools.recipes.arguments import (
    params_used,
    results_read,
    steps_behind,
    tool_of,
    with_params,
    with_results_renamed,
)
from tools.recipes.baseline import Seen, columns_of
from tools.recipes.condition import split_condition
from tools.recipes.earlier import READ_REPORT
from tools.recipes.params import Value
from tools.recipes.partial import Lost, Partial, are_lookups
from tools.recipes.recipe import Recipe, Step
from tools.report.gathered import Failure
from tools.report.grammar.references import results_named
from tools.report.privacy import masked_keys
from tools.results.landmarks import place_of
from tools.results.result import Origin
from tools.results.values import empty_table
from tools.runtime.call import Call
from tools.runtime.tool import Role


@dataclass
class Outcome:
    handles: dict[str, str | None]
    """By the name of a step or of a page's table; None where there is no result."""
    failures: list[Failure] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """Those that answered a step that the text rests on."""
    notes: list[str] = field(default_factory=list)
    seen: Seen = field(default_factory=Seen)


async def run_steps(
    call: Call, recipe: Recipe, values: Mapping[str, Value], thread: str, seen: Seen
) -> Outcome:
    owners = {name: step for step in recipe.steps for name in step.names}
    tools = {step.name: tool_of(step, call.tools) for step in recipe.steps}
    reads = {
        step.name: results_read(step, tools[step.name], owners, call.sources.kinds) for step in recipe.steps
    }
    waits_for = {
        step.name: [owners[name].name for name in (*reads[step.name], *step.after)] for step in recipe.steps
    }
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as cycle:
        raise Problem.bad_request(
            f"These steps read each other: {', '.join(cycle.args[1][1:])}.",
            "Give `source` to a step that should read a database's table of that name.",
        ) from None
    require_runnable(call, recipe, values)

    caller: Caller = replace(call.caller, thread=thread, fresh=True, progress=None)
    outcome = Outcome(dict.fromkeys(owners))
    replies: dict[str, Reply] = {}
    done = {step.name: anyio.Event() for step in recipe.steps}
    turns = anyio.Semaphore(call.config.limits.calls_at_once)

    partial, lost = Partial(call), dict[str, Lost]()

    async def ask(step: Step, inputs: Mapping[str, str]) -> tuple[dict[str, Any], Reply]:
        tool = tools[step.name]
        arguments = with_params(step, tool, with_results_renamed(tool, step.arguments, inputs), values)
        params = {name: values[name] for name in params_used(step, values)}
        async with turns:
            return arguments, await call.run(step.tool, arguments, replace(caller, params=params))

    async def run_whole(step: Step, inputs: Mapping[str, str]) -> None:
        arguments, reply = await ask(step, inputs)
        replies[step.name], outcome.handles[step.name] = reply, reply.get("result")
        if "error" in reply and reply.get("source") in call.sources.kinds:
            lose(step, Origin(tool=step.tool, arguments=arguments, source=reply["source"]))
        elif step.tool == READ_REPORT:
            handles = {each["number"]: each["result"] for each in reply.get("results", [])}
            outcome.handles |= {name: handles.get(number) for name, number in step.page_tables.items()}
        elif "result" in reply:
            if step.page_tables:
                _find_tables(call, step, str(arguments.get("url")), reply, seen.landmarks, outcome)
            if inputs or any(step.name in read for read in reads.values()):
                await run_sync(_keep_shape, call, step.name, reply["result"], seen, outcome)

    async def run_in_part(step: Step, inputs: Mapping[str, str]) -> None:
        gone = {name: lost[name] for name in reads[step.name] if name in lost}
        sql = next((str(step.arguments.get(key)) for key in tools[step.name].having(Role.SQL)), "")
        is_lookup = seen.lookups.get(step.name, False)
        if sql and inputs and len(inputs) + len(gone) == len(reads[step.name]):
            known, stand_ins = await run_sync(partial.plan, sql, inputs, gone, is_lookup)
            if known and (handle := (await ask(step, {**inputs, **stand_ins}))[1].get("result")):
                outcome.handles[step.name] = await run_sync(partial.blanked, handle, known)
        if gone and not outcome.handles[step.name]:
            lose(step, next(iter(gone.values())).origin)

    def lose(step: Step, origin: Origin) -> None:
        lost.update({name: Lost(origin, seen.columns.get(name, {})) for name in step.names})

    async def run(step: Step) -> None:
        for name in waits_for[step.name]:
            await done[name].wait()
        inputs = {name: handle for name in reads[step.name] if (handle := outcome.handles[name])}
        is_whole = len(inputs) == len(reads[step.name]) and not any(map(partial.holds, inputs.values()))
        await (run_whole if is_whole else run_in_part)(step, inputs)
        done[step.name].set()

    async with anyio.create_task_group() as group:
        for step in recipe.steps:
            group.start_soon(run, step)

    cited = results_named(f"{recipe.title} {recipe.markdown} {{{{if {split_condition(recipe.only_if)[1]}}}}}")
    needed = steps_behind(cited, recipe, call.tools, call.sources.kinds)
    for step in recipe.steps:
        reply = replies.get(step.name, {})
        source = reply.get("source") if reply.get("source") in call.sources.kinds else None
        if "error" not in reply:
            outcome.sources += [source] if source and step.name in needed else []
            continue
        error = Problem(**reply["error"])
        # An address that has gone, or a join over no rows, is news of the data and no fault of the recipe.
        has_address = bool(tools[step.name].having(Role.URL))
        gone = has_address and error.kind == "bad_request"
        starved = step.after or any(
            replies.get(name, {}).get("result_count") == 0 for name in waits_for[step.name]
        )
        if has_address and step.after and error.kind == "refused":
            search = replies.get(step.after[0], {})
            if "result" in search:  # else the search's own failure is the news
                reason = f"The search no longer gives {step.arguments.get('url')}"
                outcome.failures.append(Failure(search["source"], error.kind, "step", message=reason))
        elif source and (error.is_outage or gone):
            outcome.failures.append(Failure(source, error.kind, "step", message=error.message))
        elif step.name in needed and not error.is_outage and not starved:
            raise Problem(error.kind, f"Step {step.name}: {error.message}", error.hint)
        else:
            outcome.notes.append(f"Step {step.name} failed: {error.message}")
    return outcome


def require_runnable(call: Call, recipe: Recipe, values: Mapping[str, Value]) -> None:
    """Finds the mistakes that show before any source is called."""
    for step in recipe.steps:
        with_params(step, tool_of(step, call.tools), step.arguments, values)
        _refuse_masked(call, step)


def _refuse_masked(call: Call, step: Step) -> None:
    """Sent as it stands, `***` would ask for something else, and might well get an answer."""
    configured = call.config.sources.get(str(step.arguments.get("source")), {})
    supplied = [*configured.get("query", ()), *re.findall(r"[?&]([^=&]+)=", str(configured.get("url")))]
    for name, value in step.arguments.items():
        keys = masked_keys(str(value))
        lacking = [key for key in keys if name != "url" or key not in supplied]
        if lacking or (name in step.masked and not keys and MASK in str(value)):
            raise Problem.bad_request(
                f"Step {step.name} has {MASK} for {lacking[0] if lacking else f'part of its {name}'}, "
                "which looked like a secret and was not recorded.",
                "If it is none, write it back into the recipe; else move it to the source's settings.",
            )


def _find_tables(
    call: Call, step: Step, url: str, reply: Reply, landmarks: Mapping[str, str], outcome: Outcome
) -> None:
    """By its landmark where a table has been seen before, else by its number."""
    handles = [table["result"] for table in reply.get("tables", [])]
    present = [call.store.get(handle).origin.landmark for handle in handles]
    for name, number in step.page_tables.items():
        key = f"{name} {url}"
        place = place_of(landmarks[key], present) if key in landmarks else number - 1
        if place is not None and place < len(handles):
            # The first is kept beside the latest, as a page may change back.
            known = [present[place] or "", *landmarks.get(key, "").split()[-1:]]
            outcome.handles[name] = handles[place]
            outcome.seen.landmarks[key] = " ".join(dict.fromkeys(known))
        else:
            outcome.seen.landmarks |= {key: landmarks[key]} if key in landmarks else {}
            outcome.notes.append(
                f"The page no longer has a table that is surely {name}. If it does, set its number under the "
                "step's tables, and rename it there and in the text."
            )


def _keep_shape(call: Call, name: str, handle: str, seen: Seen, outcome: Outcome) -> None:
    """An API with no records names no columns, and SQL that reads them would fail in a quiet week."""
    result = call.store.get(handle)
    if (is_lookup := are_lookups(call, result.origin)) is not None:
        outcome.seen.lookups[name] = is_lookup
    if result.origin.count:
        outcome.seen.columns[name] = columns_of(result)
    elif name in seen.columns and not result.origin.sql:
        rows = Rows([empty_table(seen.columns[name])])
        outcome.handles[name] = call.store.put(rows, result.origin, call.context(None))[0].handle
