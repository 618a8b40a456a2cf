"""A source's tables together with its definitions, for `list_tables` and `get_schema`."""

from collections.abc import Sequence

from tools.core.caller import Reply
from tools.core.compact import clipped, json_size
from tools.core.context import SourceContext
from tools.core.problem import Problem
from tools.definitions.model import Definitions
from tools.runtime.call import Call
from tools.sources.base import Source, SqlSource
from tools.sql.catalog.catalog import Catalog
from tools.sql.catalog.connections import Connections
from tools.sql.catalog.description import Description
from tools.sql.catalog.listing import Listing
from tools.sql.catalog.reading import current_catalog
from tools.sql.catalog.references import Reference
from tools.sql.probe import Probe
from tools.sql.table import Table

_MOST_BROKEN = 3


def _definitions(probe: Probe) -> Definitions | None:
    if not (isinstance(probe.source, SqlSource) and probe.source.definition_files()):
        return None
    with probe.context.deadline.paused():
        return probe.source.definitions()


def described_catalog(probe: Probe, wanted: Sequence[str] = ()) -> Catalog:
    catalog = current_catalog(probe, wanted)
    if (definitions := _definitions(probe)) is None:
        return catalog
    from tools.definitions.annotated import annotated

    return annotated(catalog, definitions)


async def add_tables(
    call: Call, listing: Listing, source: SqlSource, search: str | None, context: SourceContext
) -> None:
    probe = Probe(source, context)
    catalog, definitions = await context.blocking(lambda: (described_catalog(probe), _definitions(probe)))
    items = {}
    if definitions:
        from tools.definitions.finding import searchable

        items = searchable(definitions)
    likeness = (
        await _likeness(call, listing, source, search, [*catalog.tables, *items], context) if search else {}
    )

    def add() -> None:
        ranked = catalog.index.ranked(search, likeness) if search else []
        if definitions:
            from tools.definitions.finding import for_question
            from tools.definitions.prepare import graph_of
            from tools.sql.catalog.search import TableIndex

            found = TableIndex(list(items), with_kin=False).ranked(search, likeness) if search else []
            shown, leading = for_question(graph_of(probe, definitions, catalog), items, found)
            listing.defined, ranked = shown.fitted, list(dict.fromkeys([*leading, *ranked]))
            listing.matches_otherwise |= bool(found)
            if definitions.broken:
                listing.entry["unusable"] = _unusable(definitions)
        listing.add_tables(catalog, ranked, probe.dialect)

    await context.blocking(add)


def _unusable(definitions: Definitions) -> list[str]:
    said = [clipped(f"{what} {name}: {why}", 200) for (what, name), why in definitions.broken.items()]
    return said if len(said) <= _MOST_BROKEN else [*said[:_MOST_BROKEN], f"{len(said)} in all"]


async def _likeness(
    call: Call, listing: Listing, source: Source, search: str, tables: list[Table], context: SourceContext
) -> dict[Table, float]:
    """By the source's own model, or else by that of one of the caller's text sources."""
    with_model = [
        name for name in (source.name, *call.source_names()) if call.config.sources[name].get("model")
    ]
    try:
        if not (embedder := with_model and call.sources.get(with_model[0]).embedder):
            return {}
        from tools.sql.catalog.search import in_words

        scores = await embedder.names.likeness(search, list(map(in_words, tables)), context)
        return dict(zip(tables, scores, strict=True))
    except Problem as problem:
        listing.entry["note"] = f"Searched by keywords alone. {problem.message}"
        return {}


async def joins_of(call: Call, source: SqlSource, descriptions: Sequence[Description]) -> Reply:
    catalog, probe = descriptions[0].catalog, Probe(source, call.context(source))

    def work() -> list[str]:
        defined: list[Reference] = []
        if definitions := _definitions(probe):
            from tools.definitions.annotated import defined_joins

            defined = defined_joins(catalog, definitions)
        connections = Connections(catalog, probe, defined)
        with probe.briefly():
            return list(map(connections.worded, connections.between([each.table for each in descriptions])))

    joins = await probe.context.blocking(work)
    while json_size(joins) > call.config.limits.reply_bytes // 4:
        joins.pop()
    return {"joins": joins} if joins else {}


async def defined_for(call: Call, source: SqlSource, descriptions: Sequence[Description]) -> Reply:
    """The tables' metrics, dimensions and terms."""
    probe = Probe(source, call.context(source))

    def work() -> Reply:
        if not (definitions := _definitions(probe)):
            return {}
        from tools.definitions.finding import for_tables
        from tools.definitions.prepare import graph_of

        graph = graph_of(probe, definitions, descriptions[0].catalog)
        reply = for_tables(graph, [each.table for each in descriptions]).fitted(
            call.config.limits.reply_bytes // 4
        )
        return {key: value for key, value in reply.items() if key != "not_shown"}

    return await probe.context.blocking(work)
