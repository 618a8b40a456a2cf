"""Tests sources and channels, and says how to mend each failure."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass

from tools.core.config import Config
from tools.core.problem import Problem
from tools.delivery.kinds import open_channel
from tools.publish.formats import brand_problems
from tools.runtime.call import Call
from tools.runtime.watch import as_problem, watched
from tools.service.admin.defining import definition_faults
from tools.service.service import Service
from tools.sources.base import SqlSource
from tools.sql.catalog.reading import current_catalog
from tools.sql.catalog.rights import ExcessRights, excess_rights
from tools.sql.probe import Probe


@dataclass
class Finding:
    name: str
    kind: str
    found: str = ""
    problem: Problem | None = None
    excess: ExcessRights | None = None


async def check_up(service: Service, only: str | None = None) -> list[Finding]:
    """Every source and channel at once, or the one source named."""
    async with service.session("check") as call:
        checks = []
        for name in [only] if only else call.source_names():
            finding = Finding(name, call.config.sources[name]["kind"])
            checks.append(_settled(finding, _check_source(call, finding)))
        for name, table in ({} if only else call.config.channels).items():
            finding = Finding(name, f"{table.get('kind', '')} channel".strip())
            checks.append(_settled(finding, _check_channel(call, name)))
        findings = await asyncio.gather(*checks)
        for finding in [each for each in findings if each.name in call.config.sources and not each.problem]:
            if not finding.kind.endswith("channel"):
                findings += await _check_definitions(call, finding.name)
        return findings if only else findings + await asyncio.to_thread(_check_brand, call.config)


async def _check_definitions(call: Call, name: str) -> list[Finding]:
    source = call.sources.get(name)
    if not (isinstance(source, SqlSource) and source.definition_files()):
        return []
    try:
        found, faults = await definition_faults(call, source)
    except Problem as problem:
        return [Finding(name, "definitions", problem=problem)]
    return [Finding(name, "definitions", found), *(Finding(name, what, problem=why) for what, why in faults)]


def _check_brand(config: Config) -> list[Finding]:
    if failed := [Finding("brand", "look", problem=problem) for problem in brand_problems(config)]:
        return failed
    return [Finding("brand", "look", ", ".join(config.brand))] if config.brand else []


async def _settled(finding: Finding, check: Awaitable[str]) -> Finding:
    try:
        finding.found = await check
    except Exception as error:
        finding.problem = as_problem(error)
    return finding


async def _check_channel(call: Call, name: str) -> str:
    return await open_channel(call.config, name).check()


async def _check_source(call: Call, finding: Finding) -> str:
    # Not through `consult`: a failed check is not an outage in anybody's report.
    source = call.sources.get(finding.name)
    context = call.context(source)
    found = await watched(context.deadline, lambda: source.check(context))
    if not isinstance(source, SqlSource) or finding.kind != "sql":
        return found
    catalog = await watched(
        context.deadline, lambda: context.blocking(lambda: current_catalog(Probe(source, context)))
    )
    finding.excess = await call.best_effort(source, lambda probe: excess_rights(probe, catalog))
    count = len(catalog.tables)
    return f"{count} table{'s' * (count > 1)}" if count else "answers, but this account can read no table"
