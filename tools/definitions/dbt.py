"""A dbt project: its semantic manifest, in either shape, and its models' descriptions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from tools.core.period import UNITS
from tools.definitions.model import (
    Cumulation,
    Dataset,
    Definitions,
    Dimension,
    Join,
    Length,
    Metric,
    Notes,
)
from tools.definitions.own import as_format
from tools.sql.engine import is_dialect

Json = dict[str, Any]

_AGGREGATES = {
    "sum": "SUM({})",
    "min": "MIN({})",
    "max": "MAX({})",
    "count": "COUNT({})",
    "count_distinct": "COUNT(DISTINCT {})",
    "average": "AVG({})",
    "median": "MEDIAN({})",
    "sum_boolean": "SUM(CASE WHEN {} THEN 1 ELSE 0 END)",
}
_ONE_ROW = ("primary", "unique")


class _Unsupported(Exception):
    """Names a kind of definition that we do not compute."""


def read_descriptions(manifest: Json, found: Definitions) -> str | None:
    """Gives the dialect of the project's SQL, where sqlglot has it."""
    for node in (*manifest["nodes"].values(), *manifest.get("sources", {}).values()):
        columns = {name: each["description"] for name, each in _items(node, "columns") if each["description"]}
        is_a_table = node["resource_type"] in ("model", "seed", "snapshot", "source")
        if is_a_table and (node.get("description") or columns):
            name = node.get("alias") or node.get("identifier") or node["name"]
            relation = _relation(node.get("database"), node.get("schema"), name)
            found.notes[relation] = Notes(node.get("description") or "", columns=columns)
    adapter = manifest["metadata"].get("adapter_type") or ""
    return adapter if adapter and is_dialect(adapter) else None


def read_semantics(manifest: Json, dialect: str | None, found: Definitions) -> None:
    @contextmanager
    def alone(what: str, name: str) -> Iterator[None]:
        try:
            yield
        except _Unsupported as kind:
            found.refuse(what, name, f"Sourcebrief does not compute {kind}.")
        except (KeyError, TypeError, AttributeError, ValueError, ArithmeticError, TemplateError) as error:
            found.refuse(what, name, f"The manifest has it in a form that is not understood: {error!r}.")

    models, measures = [], {}
    for model in manifest["semantic_models"]:
        with alone("table", model["name"]):
            dataset = _dataset(model, dialect)
            found.datasets[dataset.name.lower()] = dataset
            notes = found.notes.setdefault(dataset.source, Notes())
            notes.description = notes.description or model.get("description") or ""
            models.append(model)
            for measure in model.get("measures") or ():
                measures[measure["name"]] = measure | {"semantic_model": model["name"]}
    found.joins += _joins(models)
    for metric in manifest["metrics"]:
        with alone("metric", metric["name"]):
            found.add_metric(_described(_metric(metric, measures, dialect), metric))
    project = manifest.get("project_configuration") or {}
    for spine in project.get("time_spines") or ():
        if spine["primary_column"]["time_granularity"] == "day":
            found.calendar = _relation_of(spine), spine["primary_column"]["name"]
    for spine in () if found.calendar else project.get("time_spine_table_configurations") or ():
        found.calendar = spine["location"], spine["column_name"]


def _items(node: Json, key: str) -> list[tuple[str, Json]]:
    return list((node.get(key) or {}).items())


def _relation(*parts: str | None) -> str:
    return ".".join('"{}"'.format(part.replace('"', '""')) for part in parts if part)


def _relation_of(node: Json) -> str:
    relation = node["node_relation"]
    return _relation(relation.get("database"), relation.get("schema_name"), relation["alias"])


def _dataset(model: Json, dialect: str | None) -> Dataset:
    entities = model.get("entities") or []
    dimensions = [Dimension(each["name"], each.get("expr") or "", is_key=True) for each in entities]
    for each in model.get("dimensions") or ():
        grain = (each.get("type_params") or {}).get("time_granularity")
        dimensions.append(
            Dimension(
                each["name"],
                each.get("expr") or "",
                is_time=each["type"] == "time",
                grain=grain if grain in UNITS else "day",
                label=each.get("label") or "",
                description=each.get("description") or "",
            )
        )
    own = [each["name"] for each in entities if each["type"] != "foreign"]
    return Dataset(
        model["name"],
        _relation_of(model),
        dialect,
        entities=tuple(filter(None, [*own, model.get("primary_entity")])),
        time=(model.get("defaults") or {}).get("agg_time_dimension") or "",
        dimensions={each.name.lower(): each for each in dimensions},
        follows_keys=False,
    )


def _joins(models: list[Json]) -> list[Join]:
    """A `natural` entity, as in a slowly changing dimension, has several rows, and so is never joined to."""
    entities = [(model["name"], entity) for model in models for entity in model.get("entities") or ()]
    homes: dict[str, list[tuple[str, Json]]] = {}
    for model, entity in entities:
        if entity["type"] in _ONE_ROW:
            homes.setdefault(entity["name"], []).append((model, entity))
    return [
        Join(
            model, (entity.get("expr") or key["name"],), home, (key.get("expr") or key["name"],), key["name"]
        )
        for model, entity in entities
        for home, key in homes.get(entity["name"], ())
        if home != model
    ]


def _described(metric: Metric, written: Json) -> Metric:
    meta = (written.get("config") or {}).get("meta") or {}
    aliases = meta.get("aliases") or meta.get("synonyms") or ()
    return replace(
        metric,
        label=written.get("label") or "",
        description=(written.get("description") or metric.description).strip(),
        format=as_format(str(meta.get("format") or "")),
        aliases=(aliases,) if isinstance(aliases, str) else tuple(map(str, aliases)),
    )


def _metric(written: Json, measures: dict[str, Json], dialect: str | None) -> Metric:
    kind, params, where = written["type"], written["type_params"], _filters(written)
    metric = Metric(written["name"], "", dialect, where=where)
    if kind == "cumulative":
        own = params.get("cumulative_type_params") or {}
        window, unit = (own.get(key) or params.get(key) for key in ("window", "grain_to_date"))
        cumulation = Cumulation(_length(window), unit and _unit(unit), own.get("period_agg") or "first")
        metric = replace(metric, cumulation=cumulation)
        if own.get("metric"):
            return _over(metric, "{}", [own["metric"]])
    if kind in ("simple", "cumulative"):
        if used := params.get("measure"):
            return _aggregate(replace(metric, where=where + _filters(used)), measures[used["name"]], used)
        return _aggregate(metric, params["metric_aggregation_params"] | {"expr": params.get("expr")}, params)
    if kind == "ratio":
        sides = [params[side] | {"alias": side} for side in ("numerator", "denominator")]
        plain = [params[side] for side in ("numerator", "denominator")]
        return _over(metric, "{} / {}", sides if any(each.get("filter") for each in plain) else plain)
    if kind == "derived":
        return replace(_over(metric, "", params["metrics"]), sql=params["expr"])
    raise _Unsupported(f"{kind} metrics")


def _aggregate(metric: Metric, measure: Json, options: Json) -> Metric:
    if measure.get("non_additive_dimension"):
        raise _Unsupported("a measure with a non_additive_dimension")
    argument = measure.get("expr") or measure.get("name") or metric.name
    if measure["agg"] == "percentile":
        params = measure["agg_params"]
        how = "DISC" if params.get("use_discrete_percentile") else "CONT"
        sql = f"PERCENTILE_{how}({float(params['percentile'])}) WITHIN GROUP (ORDER BY {argument})"
    elif measure["agg"] in _AGGREGATES:
        sql = _AGGREGATES[measure["agg"]].format(argument)
    else:
        raise _Unsupported(f"the aggregation {measure['agg']}")
    return replace(
        metric,
        sql=sql,
        table=measure["semantic_model"],
        time=measure.get("agg_time_dimension") or "",
        fill=options.get("fill_nulls_with"),
        every_period=bool(options.get("join_to_timespine")),
        description=measure.get("description") or "",
    )


def _over(metric: Metric, form: str, written: list[Json]) -> Metric:
    inputs = [
        Metric(
            each.get("alias") or each["name"],
            each["name"],
            metric.dialect,
            where=_filters(each),
            offset=_length(each.get("offset_window")),
            offset_to=each.get("offset_to_grain") and _unit(each["offset_to_grain"]),
        )
        for each in written
    ]
    changed = tuple(each for each in inputs if each.formula != each.name)
    return replace(metric, sql=form.format(*(each.name for each in inputs)), inputs=changed)


def _unit(name: str) -> str:
    if (unit := name.lower().removesuffix("s")) not in UNITS:
        raise _Unsupported(f"periods of one {name}")
    return unit


def _length(window: Json | None) -> Length | None:
    return (int(window["count"]), _unit(window["granularity"])) if window else None


def _filters(written: Json) -> tuple[str, ...]:
    filters = (written.get("filter") or {}).get("where_filters") or ()
    return tuple(_jinja().from_string(each["where_sql_template"]).render().strip() for each in filters)


@dataclass
class _Reference:
    """What a filter's `Dimension(…)` stands for, and is printed as."""

    parts: list[str]

    def grain(self, unit: str) -> "_Reference":
        return _Reference([*self.parts, _unit(unit)])

    def __str__(self) -> str:
        return "__".join(self.parts)


def _dimension(name: str, entity_path: tuple[str, ...] = ()) -> _Reference:
    return _Reference([*entity_path, name])


def _time(name: str, time_granularity_name: str = "", entity_path: tuple[str, ...] = ()) -> _Reference:
    reference = _dimension(name, entity_path)
    return reference.grain(time_granularity_name) if time_granularity_name else reference


def _by_metric(*_: object, **__: object) -> None:
    raise _Unsupported("a filter on another metric")


@cache
def _jinja() -> SandboxedEnvironment:
    environment = SandboxedEnvironment(undefined=StrictUndefined)
    environment.globals.update(
        Dimension=_dimension, Entity=_dimension, TimeDimension=_time, Metric=_by_metric
    )
    return environment
