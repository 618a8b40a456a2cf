"""A semantic model in Apache Ossie's YAML."""

from typing import Any

import yaml

from tools.core.problem import Problem
from tools.definitions.model import Dataset, Definitions, Dimension, Join, Metric, Notes

VERSION = "0.1.1"
_DIALECTS = {"ANSI_SQL": "", "SNOWFLAKE": "snowflake", "DATABRICKS": "databricks"}
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError)

Json = dict[str, Any]


def read_ossie(text: str, found: Definitions) -> None:
    try:
        document = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    if not isinstance(document, dict) or "semantic_model" not in document:
        raise Problem.bad_request(
            "It has no semantic_model, so it is not Ossie's YAML.", "For dbt, name the project's folder."
        )
    if str(document.get("version")) != VERSION:
        raise Problem.bad_request(
            f"It is of Ossie's version {document.get('version')}.", f"Export it as {VERSION}, the release."
        )
    readers = (
        ("datasets", "table", _dataset),
        ("relationships", "join", _join),
        ("metrics", "metric", _metric),
    )
    for model in document["semantic_model"]:
        if instructions := _context(model).get("instructions"):
            found.terms[str(model["name"])] = str(instructions)
        for key, what, read in readers:
            for each in model.get(key) or ():
                try:
                    read(each, found)
                except Problem as problem:
                    found.refuse(what, str(each["name"]), str(problem))
                except _MALFORMED as error:
                    found.refuse(
                        what, str(each.get("name")), f"It does not follow Ossie's schema: {error!r}."
                    )


def _context(written: Json) -> Json:
    context = written.get("ai_context") or {}
    return {"instructions": context} if isinstance(context, str) else context


def _words(written: Json) -> Json:
    context = _context(written)
    said = filter(None, [written.get("description"), context.get("instructions")])
    return {
        "description": " ".join(map(str, said)),
        "aliases": tuple(map(str, context.get("synonyms") or ())),
    }


def _sql(written: Json) -> tuple[str, str]:
    """The expression, and its dialect."""
    offered = {each["dialect"]: str(each["expression"]) for each in written["expression"]["dialects"]}
    for name, dialect in _DIALECTS.items():
        if name in offered:
            return offered[name], dialect
    raise Problem.bad_request(f"Sourcebrief does not compute {' or '.join(offered)}.", "Add it in ANSI_SQL.")


def _dataset(written: Json, found: Definitions) -> None:
    dataset = Dataset(str(written["name"]), written["source"], "", follows_keys=False, hides_columns=True)
    notes = Notes(**_words(written))
    keys = {name.lower() for name in written.get("primary_key") or ()}
    for field in written.get("fields") or ():
        name = str(field["name"])
        try:
            sql, dialect = _sql(field)
        except Problem as problem:
            found.refuse("dimension", f"{dataset.name}.{name}", str(problem))
            continue
        dataset.dialect = dialect or dataset.dialect
        is_time = bool((field.get("dimension") or {}).get("is_time"))
        dimension = Dimension(name, sql, is_time, is_key=name.lower() in keys, **_words(field))
        dataset.dimensions[name.lower()] = dimension
        notes.columns[sql] = dimension.description
    found.datasets[dataset.name.lower()], found.notes[dataset.source] = dataset, notes


def _join(written: Json, found: Definitions) -> None:
    columns, targets = tuple(written["from_columns"]), tuple(written["to_columns"])
    if len(columns) != len(targets):
        raise Problem.bad_request("Its from_columns and to_columns differ in number.", "Pair them.")
    found.joins.append(Join(written["from"], columns, written["to"], targets, written["name"]))


def _metric(written: Json, found: Definitions) -> None:
    found.add_metric(Metric(str(written["name"]), *_sql(written), **_words(written)))
