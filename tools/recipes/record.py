"""Makes the recipe of a report that a model has just written."""

from collections.abc import Mapping, Sequence

from tools.recipes.baseline import baseline_of, columns_of, reader_of, subject_of
from tools.recipes.changes import figures_of
from tools.recipes.params import typed_values
from tools.recipes.partial import are_lookups
from tools.recipes.plan import Plan
from tools.recipes.recipe import FORMAT, Baseline, FailedRequest, Recipe, Step
from tools.report.appendix import name_results, origins_behind
from tools.report.gathered import BLANK, Gathered
from tools.report.grammar.markdown import printable
from tools.report.grammar.references import rename_results, results_named
from tools.report.privacy import without_link_keys
from tools.report.resolve import Resolved
from tools.results.result import Origin
from tools.runtime.call import Call


def record(
    call: Call,
    resolved: Resolved,
    text: tuple[str, str],
    formats: Sequence[str],
    gathered: Gathered,
    plan: Plan,
) -> Recipe:
    """`text` is the title and the Markdown."""
    report, origins = resolved.report, origins_behind(resolved.results)
    names = name_results(origins, {entry.result: entry.name for entry in report.evidence})
    title, markdown = (
        rename_results(plan.with_params_renamed(each), names)
        for each in (" ".join(printable(text[0]).split()), without_link_keys(text[1]))
    )
    steps = plan.steps(names, results_named(f"{title} {markdown}"))
    params = plan.params(steps, f"{title} {markdown}")
    values = {name: plan.values[name] for name in params if name in plan.values}
    base = plan.base.recipe if plan.base else None
    before = (base and base.baseline) or Baseline()
    seen = _seen(call, origins, names, steps, gathered)
    known = {
        "doubtful": list(dict.fromkeys(each.key for each in resolved.doubtful if each.fault != "number")),
        # Commentary that a revision leaves alone was written for the figures of then.
        "footings": {key: before.footings.get(key, now) for key, now in resolved.footings.items()},
        "landmarks": before.landmarks | seen.landmarks,
        "columns": before.columns | seen.columns,
        "lookups": before.lookups | seen.lookups,
        "figures_for": subject_of(steps, params, typed_values(params, values), reader_of(call)),
        "values": {name: before.values.get(name, value) for name, value in values.items()},
    }
    missing = {each.source for each in report.banner.missing}
    return Recipe(
        format=FORMAT,
        title=title,
        description=base.description if base else "",
        written=base.written if base else report.created.date(),
        formats=list(formats),
        markdown=markdown,
        links=list(dict.fromkeys([*gathered.links, *resolved.links])),
        failures=[
            FailedRequest(
                source=each.source,
                kind="timeout" if each.kind == "timeout" else "unavailable",
                gave_nothing=each.source in missing,
            )
            for each in gathered.failures
        ],
        params=params,
        steps=steps,
        baseline=baseline_of(resolved).model_copy(update=known),
        figures=figures_of(resolved),
    )


def _seen(
    call: Call,
    origins: Mapping[str, Origin],
    names: Mapping[str, str],
    steps: Sequence[Step],
    gathered: Gathered,
) -> Baseline:
    urls = {name: step.arguments["url"] for step in steps if "url" in step.arguments for name in step.names}
    read = list(dict.fromkeys(parent for origin in origins.values() for parent in origin.parents))
    return Baseline(
        landmarks={
            f"{names[handle]} {urls[names[handle]]}": origin.landmark
            for handle, origin in origins.items()
            if origin.landmark and names[handle] in urls
        },
        columns={
            names[each.handle]: columns_of(each)
            for each in gathered.still_stored(read)
            if each.origin.count and BLANK not in each.origin.fields
        },
        lookups={
            names[handle]: found
            for handle, origin in origins.items()
            if (found := are_lookups(call, origin)) is not None
        },
    )
