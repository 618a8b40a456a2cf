from datetime import date

import pyarrow as pa
import pytest

from tests.support.months import DEFINITIONS, LAST_MONTH, REVENUE, in_words, month, monthly_desk
from tests.support.warehouse import loaded
from tools.core.problem import Problem
from tools.recipes.params import values_for
from tools.recipes.recipe import Recipe
from tools.recipes.rolling import with_followers

TODAY = date(2027, 1, 12)
PERIOD = {"type": "period", "default": "last month"}


@pytest.fixture
def desk(open_service, site, tmp_path):
    return monthly_desk(open_service, site, tmp_path)


def recipe_with(params):
    query = "SELECT 1 WHERE d BETWEEN :start AND :end OR d >= :since AND d < :until"
    steps = [{"name": "s", "tool": "sql_query", "query": query}]
    return Recipe.model_validate(
        {"format": 1, "title": "T", "markdown": "x", "params": params, "steps": steps}
    )


def run_for(params, given):
    recipe = recipe_with(params)
    return " ".join(map(str, values_for(recipe.params, with_followers(recipe, given, TODAY), TODAY).values()))


@pytest.mark.parametrize(
    ("params", "period", "values"),
    [
        (LAST_MONTH, "2026-02", "2026-02-01 2026-02-28"),
        (LAST_MONTH, "2026年第三季度", "2026-07-01 2026-09-30"),
        (LAST_MONTH, "2026-10-05..2026-10-11", "2026-10-05 2026-10-11"),
        ({"since": "上个月", "until": "本月"}, "October 2026", "2026-10-01 2026-11-01"),
        (
            {"since": "2026-12-01", "until": "2027-01-01", "first": "2020-01-01"},
            "2026-10",
            "2026-10-01 2026-11-01 2020-01-01",
        ),
        ({"start": "start of this month", "end": "today"}, "2026-10", "2026-10-01 2026-10-31"),
        ({"since": "last week", "until": "this week"}, "2026-10-05..2026-10-11", "2026-10-05 2026-10-12"),
        (
            {"period": PERIOD, **LAST_MONTH, "before": "start of 2 months ago"},
            "2026-10",
            "2026-10 2026-10-01 2026-10-31 2026-09-01",
        ),
        (
            {"period": PERIOD, **LAST_MONTH, "before": "start of 2 months ago"},
            "2026-Q3",
            "2026-Q3 2026-07-01 2026-09-30 2026-04-01",
        ),
        (
            {"period": PERIOD, "year": "start of this year", "month": "2026-12"},
            "2026-10",
            "2026-10 2026-01-01 2026-10",
        ),
        (
            {"period": PERIOD, "trend": {"type": "period", "default": "last 12 months"}},
            "2026-10",
            "2026-10 2025-11-01..2026-10-31",
        ),
        (
            {"period": PERIOD, "compare": {"type": "period", "default": "2025-12"}},
            "2026-10",
            "2026-10 2025-10",
        ),
        ({"month": "last month"}, "2026-10", "2026-10-01"),
        ({"day": "end of last month"}, "2026-09", "2026-09-30"),
        ({"since": "start of last year", **LAST_MONTH}, "2026-10", "2026-01-01 2026-10-01 2026-10-31"),
        ({"period": "last month"}, "2026-10", "2026-10-01"),
        ({"day": "yesterday"}, "2026-10-07", "2026-10-07"),
        (LAST_MONTH, "October", "2026-10-01 2026-10-31"),
        ({"period": "last month"}, "October", "2026-10-01"),
        (LAST_MONTH, "jan", "2027-01-01 2027-01-31"),
        (LAST_MONTH, "第三季度", "2026-07-01 2026-09-30"),
        ({"period": PERIOD}, "10月", "2026-10"),
        ({"period": PERIOD}, "Q2", "2026-Q2"),
    ],
)
def test_one_period_moves_every_date_that_goes_with_it(params, period, values):
    assert run_for(params, {"period": period}) == values


@pytest.mark.parametrize(
    ("own", "other", "period", "moved"),
    [
        ("2025-11", "2025", "2024-03", "2024"),
        ("2025-11", "2025-Q4", "2024-03", "2024-Q1"),
        ("2025-11", "2025-01..2025-11", "2024-05", "2024-01-01..2024-05-31"),
        ("2025-11", "2025-06..2025-11", "2024-03", "2023-10-01..2024-03-31"),
        ("2025-11", "2025-10", "2024-Q2", "2024-Q1"),
        ("2025-11", "2019", "2024-03", "2019"),
        ("2025", "2025-12", "2023", "2023-12"),
        ("last month", "last year", "2026-10", "2026"),
        ("last month", "last 6 months", "2026-Q1", "2025-10-01..2026-03-31"),
        ("2026-12", "last 12 months", "2024-03", "2023-04-01..2024-03-31"),
    ],
)
def test_a_period_that_holds_the_reports_own_or_lies_in_it_keeps_its_place(own, other, period, moved):
    params = {"period": PERIOD | {"default": own}, "other": PERIOD | {"default": other}}
    assert run_for(params, {"period": period}) == f"{period} {moved}"


def test_the_fixed_dates_of_a_trend_move_with_its_last_month():
    params = {"period": PERIOD | {"default": "2025-11"}, "since": "2025-06-01", "until": "2025-12-01"}
    assert run_for(params, {"period": "2024-03"}) == "2024-03 2023-10-01 2024-04-01"


async def test_the_period_in_the_title_is_the_reports_own(desk):
    year, last = [
        await desk.handle("query_metrics", metrics=["revenue"], period=period)
        for period in ("last 12 months", "last month")
    ]
    text = f"{{{{{year}.revenue}}}} {{{{{last}.revenue}}}}"
    for title, own in (("Review", "last month"), (f"{{{{period {year}}}}}", "last 12 months")):
        assert (await desk.save(text, title=title))["params"]["period"] == own


def test_of_a_month_and_its_trend_the_one_as_long_as_the_new_period_is_meant():
    params = {**LAST_MONTH, "since": "start of 12 months ago", "now": "today", "until": "this month"}
    steps = [
        {"name": f"s{n}", "tool": "sql_query", "query": f"SELECT 1 WHERE d BETWEEN :{start} AND :{end}"}
        for n, (start, end) in enumerate(
            [("since", "end"), ("since", "end"), ("start", "end"), ("until", "now")]
        )
    ]
    recipe = Recipe.model_validate(recipe_with(params).model_dump() | {"steps": steps})
    moved = with_followers(recipe, {"period": "2026-10"}, TODAY)
    assert " ".join(moved.values()) == "2026-10-01 2026-10-31 2025-11-01 2026-11-12 2026-11-01"


def test_a_date_that_is_given_is_not_moved_and_both_ends_move_the_period():
    params = {"period": PERIOD, **LAST_MONTH}
    assert run_for(params, {"period": "2026-10", "end": "2026-10-15"}) == "2026-10 2026-10-01 2026-10-15"
    assert run_for(params, {"start": "2026-10-01", "end": "2026-10-31"}) == "2026-10 2026-10-01 2026-10-31"


def test_a_relative_period_leaves_the_dates_relative_or_else_none_of_them():
    recipe = recipe_with({"period": PERIOD, **LAST_MONTH})
    assert with_followers(recipe, {"period": "last quarter"}, TODAY) == {
        "period": "last quarter",
        "start": "start of last quarter",
        "end": "end of last quarter",
    }
    assert with_followers(recipe, {"period": "last 10 days"}, TODAY) == {
        "period": "2027-01-02..2027-01-11",
        "start": "2027-01-02",
        "end": "2027-01-11",
    }


@pytest.mark.parametrize(
    ("params", "period", "words"),
    [
        ({"market": "Japan"}, "2026-10", "mark out no period"),
        ({"month": "last month"}, "2026-Q3", "stands for a month"),
        (LAST_MONTH, "Octember", "is not a period"),
    ],
)
def test_a_period_that_the_recipe_cannot_take_is_refused(params, period, words):
    with pytest.raises(Problem, match=words):
        run_for(params, {"period": period})


async def sales(desk, market="Brazil", query=REVENUE, **dates):
    return await desk.handle(
        "sql_query", source="shop", query=query, params={"market": market} | (dates or LAST_MONTH)
    )


async def test_the_same_for_another_month_and_country_is_one_call(desk):
    desk.site.routes["/visits"] = lambda request: [{"asked": " ".join(request.query.values())}]
    saved = await desk.save(
        f"## {in_words(1)}\n\nBrazil sold {{{{@now.revenue}}}}, against {{{{@before.revenue}}}}. "
        "By definition: {{@defined.revenue[market=Brazil]}}. {{table @visits}}",
        title=f"Brazil, {in_words(1)}",
        now=await sales(desk),
        before=await sales(desk, start="start of 2 months ago", end="end of 2 months ago"),
        defined=await desk.handle(
            "query_metrics",
            metrics=["revenue"],
            by=["market"],
            where="market = 'Brazil'",
            period="last month",
        ),
        visits=await desk.handle(
            "http_api",
            url="visits?c=:country&from=:since",
            params={"country": "Brazil", "since": "last month"},
        ),
    )
    assert saved["params"] == {
        "period": "last month",
        "market": "Brazil",
        **LAST_MONTH,
        "start_2": "start of 2 months ago",
        "end_2": "end of 2 months ago",
        "country": "Brazil",
        "since": "last month",
    }
    assert "Brazil sold 101, against 102." in saved["text"]

    again = await desk.call(
        "run_recipe", name=saved["report"], params={"period": str(month(4)), "market": "Japan"}
    )
    assert desk.report(again).title == f"Japan, {in_words(4)}"
    assert f"{in_words(4)}\nJapan sold 504, against 505. By definition: 504." in desk.text(again)
    assert f"Japan {month(4).start}" in again["text"]
    assert (again["period"], again.get("held_back"), again.get("changed")) == (str(month(4)), None, None)


async def test_words_that_do_not_follow_are_pointed_out_and_hold_the_run_back(desk):
    fixed = f"SELECT sum(total) AS revenue FROM sales WHERE day = '{month(1).start}'"
    saved = await desk.save(
        "Revenue was {{@now.revenue}} of {{@all.revenue}}. Brazil is where we began.",
        now=await sales(desk),
        all=await desk.handle("sql_query", source="shop", query=fixed),
    )
    assert f"fixed dates ({month(1).start})" in " ".join(saved["notes"])
    assert "Brazil is also typed out" in " ".join(saved["notes"])
    assert "held_back" not in await desk.call("run_recipe", name=saved["report"])
    for params, left in (({"period": str(month(3))}, month(1).start), ({"market": "Japan"}, "Brazil")):
        again = await desk.call("run_recipe", name=saved["report"], params=params)
        line = f"This run is about another period or subject, but its text or queries still name {left}."
        assert again["held_back"] == [line]
        assert f"warning: {line}" in desk.banner(again)
        assert "Brazil is where we began." in desk.text(again)
        revised = await desk.call("save_report", revises=again["report"], title="New")
        assert f"warning: {line}" in desk.banner(revised)
        assert desk.report(revised).objections == [line]


@pytest.mark.parametrize("days", [">= :start", "BETWEEN :start AND :end AND day > date('now', '-900 days')"])
async def test_a_query_that_goes_by_today_is_pointed_out_for_an_earlier_period(desk, days):
    since = await sales(desk, query=REVENUE.replace("BETWEEN :start AND :end", days))
    saved = await desk.save("{{@s.revenue}}", s=since)
    again = await desk.call("run_recipe", name=saved["report"], params={"period": str(month(3))})
    assert again["held_back"] == [
        "The query behind shop [1] goes by today's date, and not only by this report's period."
    ]


async def test_an_author_who_names_a_parameter_is_not_second_guessed(desk):
    saved = await desk.save("{{param market}}: {{@s.revenue}}, in reais as in Brazil.", s=await sales(desk))
    assert desk.text(saved) == "Brazil: 101, in reais as in Brazil."
    again = await desk.call("run_recipe", name=saved["report"], params={"market": "Japan"})
    assert desk.text(again) == "Japan: 501, in reais as in Brazil."


async def test_a_period_named_by_its_parameters_follows_them_under_their_new_names(desk):
    now, before = (
        await sales(desk),
        await sales(desk, start="start of 2 months ago", end="end of 2 months ago"),
    )
    saved = await desk.save("{{period @a}}, {{period @b start end}}", title=in_words(1), a=now, b=before)
    again = await desk.call("run_recipe", name=saved["report"], params={"period": str(month(4))})
    assert (desk.report(again).title, desk.text(again)) == (in_words(4), f"{in_words(4)}, {in_words(5)}")


async def test_chinese_labels_follow_too(desk):
    then, now = (f"{month(ago).start.year}年{month(ago).start.month}月" for ago in (4, 1))
    saved = await desk.save(
        f"{now}的收入为 {{{{@s.revenue}}}} 元。", title=f"{now}销售月报", s=await sales(desk)
    )
    again = await desk.call("run_recipe", name=saved["report"], params={"period": then})
    assert (desk.report(again).title, desk.text(again)) == (f"{then}销售月报", f"{then}的收入为 104 元。")


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "duckdb", "files"])
async def test_a_metrics_condition_and_a_querys_dates_are_bound_on_each_engine(
    open_service, request, tmp_path, engine
):
    days = [date(2026, 9, 5), date(2026, 10, 5), date(2026, 10, 31)]
    table = pa.table(
        {"market": ["Brazil", "100% d'Ivoire", "100% d'Ivoire"], "total": [1, 20, 300], "day": days}
    )
    (tmp_path / "books.toml").write_text(DEFINITIONS, encoding="utf-8")
    source = loaded(engine, request, tmp_path, {"sales": table})
    service = open_service(f"[sources.shop]\ndefinitions = 'books.toml'\n{source}")
    asked = {"metrics": ["revenue"], "where": "market IN ('Brazil')", "period": "2026-09"}
    params = {"market": "Brazil", "start": "2026-09-01", "end": "2026-09-30"}
    replies = [
        await service.call("query_metrics", asked),
        await service.call("sql_query", {"query": REVENUE, "params": params}),
    ]
    markdown = " and ".join(f"{{{{{each['result']}.revenue}}}}" for each in replies)
    saved = await service.call("save_report", {"title": "Sales", "markdown": markdown})
    given = {"period": "2026-10", "market": table["market"][1].as_py()}
    assert (await service.call("run_recipe", {"name": saved["report"], "params": given}))["text"].endswith(
        "320 and 320"
    )


def test_a_month_with_no_year_is_kept_with_the_year_that_it_was_taken_for():
    recipe = recipe_with({"period": PERIOD, "compare": PERIOD, "label": "June"})
    given = with_followers(recipe, {"period": "May", "compare": "March", "label": "May"}, TODAY)
    assert given == {"period": "2026-05", "compare": "2026-03", "label": "May"}
