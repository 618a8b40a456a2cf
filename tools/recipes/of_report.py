"""The recipe of a saved report, and the condition on which a schedule sends it."""

from tools.core.problem import Problem
from tools.recipes.condition import read_condition, split_condition
from tools.recipes.earlier import Earlier
from tools.recipes.plan import Plan
from tools.recipes.recipe import Baseline, Recipe
from tools.report.appendix import name_results, origins_behind
from tools.report.gathered import Gathered
from tools.report.grammar.faults import BadReference
from tools.report.grammar.references import rename_results, results_named
from tools.runtime.call import Call

_HINT = (
    "Name one true-or-false cell, such as r_x.is_low or not r_x.is_met. Compare in SQL: stock < 10 AS is_low."
)


def recipe_of(call: Call, report: str, only_if: str | None = None) -> tuple[Recipe, bool | None]:
    """Also what `only_if` reads in its stored result. Blocks.

    It may name a result that the report does not cite, whose steps are then added.
    """
    earlier = Earlier(call, report)
    recipe = earlier.recipe
    if not only_if:
        return recipe.model_copy(update={"only_if": ""}), None
    handles = {entry.name: handle for handle, entry in earlier.evidence.items()}
    is_negated, cell = split_condition(_unbraced(only_if))
    cell = _unbraced(cell)  # as in `not {{r_x.is_met}}`
    written = rename_results(f"{{{{if {cell}}}}}", handles)
    gathered = Gathered(call.store, call.tools, [], [], call.source_names())
    plan = Plan(call, list(gathered.still_stored(list(results_named(written)))), earlier)
    try:
        holds, result, warnings = read_condition(written, gathered, plan.values)
    except BadReference as fault:
        raise Problem.bad_request(f"only_if: {fault}".strip(), _HINT) from None
    names = name_results(origins_behind([result]), plan.names)
    own = {step.name for step in recipe.steps}
    steps = [*recipe.steps, *(step for step in plan.steps(names, ()) if step.name not in own)]
    baseline = recipe.baseline or Baseline()
    cell = rename_results(written, names).removeprefix("{{if ").removesuffix("}}")
    recipe = recipe.model_copy(
        update={
            "only_if": "not " * is_negated + cell,
            "steps": steps,
            "params": recipe.params | plan.params(steps, written),
            "baseline": baseline.model_copy(update={"warnings": [*baseline.warnings, *warnings]}),
        }
    )
    return recipe, holds != is_negated


def _unbraced(cell: str) -> str:
    return cell.strip().removeprefix("{{").removesuffix("}}").strip().removeprefix("if ")
