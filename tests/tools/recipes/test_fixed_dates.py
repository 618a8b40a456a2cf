import pytest

from tools.recipes.fixed_dates import fixed_dates
from tools.recipes.recipe import Recipe


def found(step=None, **parts):
    steps = [{"name": "sales_2026", "tool": "sql_query", **step}] if step else []
    recipe = Recipe.model_validate({"format": 1, "title": "T", "markdown": "x", "steps": steps} | parts)
    return [each.text for each in fixed_dates(recipe)]


@pytest.mark.parametrize(
    ("step", "dates"),
    [
        (
            {"query": "WHERE d >= DATE '2026-12-01' AND d < '2027-01-01 00:00:00'"},
            ["2026-12-01", "2027-01-01 00:00:00"],
        ),
        ({"query": "WHERE strftime('%Y-%m', d) = '2026-12' OR q = '2026-Q4'"}, ["2026-12", "2026-Q4"]),
        ({"query": "WHERE extract(year FROM d) = 2026 AND month(d) = 12"}, ["2026", "month(d) = 12"]),
        ({"query": "WHERE year IN (2025, 2026) AND label = 'December'"}, ["2025", "2026", "December"]),
        (
            {"query": "FROM orders_2026 WHERE dt = 20261201 AND period = 202612"},
            ["2026", "20261201", "202612"],
        ),
        ({"query": "WHERE 月份 = '2026年12月'"}, ["2026年12月"]),
        ({"query": "SELECT q1.total FROM t q1 WHERE total > 2000 AND id = 2024 LIMIT 2020"}, []),
        ({"query": "WHERE d >= :start AND d < current_date - 30 AND total > 1999.5"}, []),
        ({"query": "SELECT year, month FROM t WHERE total > 2000 GROUP BY month ORDER BY 1"}, []),
        (
            {"url": "orders?from=2026-12-01T00%3A00%3A00Z&until=1798761600"},
            ["2026-12-01T00:00:00Z", "1798761600"],
        ),
        ({"url": "reports/2026/12?api-version=2024-01-01&limit=2000"}, ["2026/12"]),
        ({"url": "find", "body": '{"from": "2026/12/01", "size": 2000}'}, ["2026/12/01"]),
        ({"period": "2026-12"}, ["2026-12"]),
        ({"period": "2026"}, ["2026"]),
        ({"period": "last 90 days", "compare": "last year"}, []),
    ],
)
def test_the_dates_in_a_step_are_named_and_its_other_numbers_are_not(step, dates):
    assert found(step) == dates


def test_only_the_parameters_that_stand_still_are_named():
    params = {
        "a": "2026-12-01",
        "b": "last month",
        "year": 2026,
        "limit": 2000,
        "month": "2026-12",
        "c": "Japan",
    }
    params["period"] = {"type": "period", "default": "2026-Q4"}
    assert found(params=params) == ["2026-12-01", "2026", "2026-12", "2026-Q4"]


def test_the_dates_in_a_title_and_text_are_named_but_not_those_in_names():
    markdown = "In 12月, {{sales_2026.total_2025[month=2026-11]}} of {{period sales_2026}}; {{propose 2027}}."
    assert found(title="Sales, December 2026", markdown=markdown) == ["December 2026", "12月", "2026-11"]
