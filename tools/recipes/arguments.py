"""Puts parameters and earlier steps' results into a step's arguments. A value is never pasted as code."""

import json
from collections.abc import Collection, Container, Iterable, Mapping
from itertools import pairwise
from typing import Any

from tools.core.names import suggest
from tools.core.problem import Problem
from tools.recipes.binding import in_json, in_text, names_in, spliced
from tools.recipes.params import Value
from tools.recipes.recipe import Recipe, Step
from tools.runtime.tool import PARAM, Role, Tool
from tools.sql.duck.stored import tokens_of
from tools.sql.guard.table_names import table_tokens, tables_in

_BOUND = (Role.SQL, Role.CONDITION)


def tool_of(step: Step, tools: Mapping[str, Tool]) -> Tool:
    """A recipe only reads: it cannot save, send or run another."""
    fit = [name for name, tool in tools.items() if tool.replays]
    if step.tool not in fit:
        raise Problem.bad_request(
            f"Step {step.name} cannot use the tool {step.tool}.", suggest(step.tool, fit)
        )
    return tools[step.tool]


def results_read(step: Step, tool: Tool, names: Collection[str], sources: Collection[str]) -> list[str]:
    """Which of the other steps' `names` this one works on. A configured source wins over a step."""
    others = {name.lower(): name for name in names if name not in step.names}
    given = (step.arguments.get(key) for key in tool.having(Role.HANDLE))
    read = [
        name for name in given if isinstance(name, str) and name in others.values() and name not in sources
    ]
    for key in () if step.arguments.get("source") else tool.having(Role.SQL):
        read += [
            others[name] for name in tables_in(tokens_of(str(step.arguments.get(key, "")))) if name in others
        ]
    return list(dict.fromkeys(read))


def steps_behind(
    names: Iterable[str], recipe: Recipe, tools: Mapping[str, Tool], sources: Collection[str]
) -> set[str]:
    """The steps that give these results, and all that those wait for."""
    owners = {name: step for step in recipe.steps for name in step.names}
    found, queue = set(), list(names)
    while queue:
        if (step := owners.get(queue.pop())) and step.name not in found:
            found.add(step.name)
            queue += [*results_read(step, tool_of(step, tools), owners, sources), *step.after]
    return found


def with_results_renamed(
    tool: Tool, arguments: Mapping[str, Any], names: Mapping[str, str]
) -> dict[str, Any]:
    """Swaps step names for handles, or handles for step names."""
    renamed = dict(arguments)
    for key in arguments.keys() & tool.having(Role.HANDLE):
        renamed[key] = names.get(arguments[key], arguments[key]) if names else arguments[key]
    for key in arguments.keys() & tool.having(Role.SQL) if names else ():
        renamed[key] = _renamed_tables(arguments[key], {old.lower(): new for old, new in names.items()})
        renamed.pop("source", None)
    return renamed


def with_params(
    step: Step, tool: Tool, arguments: Mapping[str, Any], values: Mapping[str, Value]
) -> dict[str, Any]:
    filled = dict(arguments)
    for key, argument in arguments.items():
        role = tool.arguments[key].role if key in tool.arguments else None
        text = (
            argument if isinstance(argument, str) else json.dumps(argument, ensure_ascii=False, default=str)
        )
        for name in PARAM.findall(text):
            if name not in values:
                hint = suggest(name, values) or "Declare it under [params]."
                raise Problem.bad_request(f"Step {step.name} uses an undeclared parameter, {name}.", hint)
            if role in _BOUND:
                raise Problem.bad_request(
                    f"Step {step.name} would paste {name} into SQL.",
                    f"Write :{name}, with no quotes around it.",
                )
            # A tool repairs a misnamed argument, such as `sql`, which would by then hold a pasted value.
            if key not in tool.arguments:
                raise Problem.bad_request(
                    f"Step {step.name} cannot take a parameter in {key}.", suggest(key, tool.arguments)
                )
        if role in (Role.JSON, Role.PARAMS):
            filled[key] = in_json(text, values)
        elif isinstance(argument, list):
            filled[key] = [in_text(each, values) if isinstance(each, str) else each for each in argument]
        elif isinstance(argument, str) and key in tool.arguments and role not in _BOUND:
            filled[key] = in_text(text, values, in_url=role is Role.URL)
    return filled


def asked_by(step: Step) -> str:
    """Its arguments, as one text to look for names and dates in."""
    return "\n".join(f"{key}: {value}" for key, value in step.arguments.items() if key != "source")


def params_used(step: Step, params: Container[str]) -> list[str]:
    return list(dict.fromkeys(names_in(asked_by(step), params)))


def _renamed_tables(sql: str, names: Mapping[str, str]) -> str:
    tokens = tokens_of(sql)
    tables = set(table_tokens(tokens))
    unaliased = [token for token in tokens if token.word != "as"]
    aliases = {after.text.lower() for token, after in pairwise(unaliased) if token in tables}
    qualifiers = {
        token for token, after in pairwise(tokens) if after.text == "." and token.text.lower() not in aliases
    }
    named = (token for token in tables | qualifiers if token.text.lower() in names)
    return spliced(sql, ((token.start, token.end, names[token.text.lower()]) for token in named))
