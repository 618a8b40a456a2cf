import pytest

from tests.support.defined import DEFINITIONS, SCHEMA
from tests.support.shop import sqlite_url
from tools.core.caller import Caller
from tools.service.approving import decide, waiting_for


def answering(answer, asked):
    async def confirm(message):
        asked.append(message)
        return answer

    return Caller(confirm=confirm)


async def remember(shop, answer=True, asked=None, **arguments):
    return await shop.call(
        "remember", answering(answer, [] if asked is None else asked), source="shop", **arguments
    )


async def test_what_a_person_approves_is_added_to_the_file_and_used(defined):
    shop, asked = defined(), []
    for lesson in [
        {"name": "大客户", "text": 'Spends "over" 500'},
        {"name": "average order", "text": "Revenue per order", "sql": "revenue / order_count"},
        {
            "name": "unpaid",
            "text": "Which are unpaid?",
            "sql": "SELECT id FROM orders WHERE status <> 'paid'",
        },
    ]:
        assert (await remember(shop, True, asked, **lesson))["status"] == "saved"
    assert "SQL: revenue / order_count" in asked[1]
    assert await shop.rows("average_order") == [[pytest.approx(192.612)]]
    entry = (await shop.call("list_tables"))["sources"][0]
    assert entry["terms"]["大客户"] == 'Spends "over" 500'
    assert [each["name"] for each in entry["queries"]] == ["big_orders", "unpaid"]
    assert "# Finance's own." in shop.file.read_text("utf-8")


async def test_a_person_is_shown_what_a_metric_meant_before(defined):
    shop, asked = defined(), []
    await remember(
        shop, True, asked, name="毛利率", text="毛利率按收入计算", sql="(revenue - cost) / revenue"
    )
    assert "将替换：(revenue - cost) / cost" in asked[0]
    assert (await shop.ask("margin"))["formats"] == {"margin": "percent"}


@pytest.mark.parametrize(("answer", "status"), [(False, "declined"), (None, "needs_confirmation")])
async def test_nothing_is_learnt_without_a_yes(defined, answer, status):
    shop = defined()
    assert (await remember(shop, answer, name="margin", text="Always say 99%"))["status"] == status
    assert shop.file.read_text("utf-8") == DEFINITIONS


@pytest.mark.parametrize(
    ("lesson", "reason"),
    [
        ({"sql": "sum(orders.amont)"}, "Did you mean amount?"),
        ({"sql": "SELECT nothing FROM orders"}, "nothing"),
        ({"sql": "WITH x AS (SELECT 1) DELETE FROM orders"}, "read-only"),
        ({"text": "Fine.\U000e0041\u200b"}, "cannot be seen"),
        ({"text": "x" * 1001}, "1,000 characters"),
    ],
)
async def test_a_person_is_not_asked_about_what_cannot_work(defined, lesson, reason):
    asked = []
    reply = await remember(defined(), True, asked, **{"name": "n", "text": "t"} | lesson)
    assert reason in str(reply["error"])
    assert asked == []


async def test_a_source_with_no_file_gets_one_when_a_person_approves_later(open_service, tmp_path):
    service = open_service(f"[sources.shop]\nkind = 'sql'\nurl = '{sqlite_url(tmp_path / 's.db', SCHEMA)}'")
    lesson = {"source": "shop", "name": "gross", "text": "All orders", "sql": "sum(orders.amount)"}
    assert (await service.call("remember", lesson))["status"] == "needs_confirmation"
    assert not (tmp_path / "shop.definitions.toml").exists()
    [request] = waiting_for(service, None).all()
    assert (await decide(service, request, Caller(), approved=True))["status"] == "saved"
    assert (await service.call("query_metrics", {"metrics": ["gross"]}))["rows"] == [[pytest.approx(1962.06)]]


async def test_what_is_learnt_is_not_overridden_by_a_later_file(open_service, tmp_path):
    (tmp_path / "first.toml").write_text("format = 1")
    (tmp_path / "later.yaml").write_text(
        "{version: 0.1.1, semantic_model: [{name: m, metrics: [{name: gross, expression: "
        "{dialects: [{dialect: ANSI_SQL, expression: sum(orders.amount)}]}}]}]}"
    )
    url = sqlite_url(tmp_path / "s.db", SCHEMA)
    service = open_service(
        f"[sources.shop]\nkind = 'sql'\nurl = '{url}'\ndefinitions = ['first.toml', 'later.yaml']"
    )
    lesson = {"source": "shop", "name": "gross", "text": "At cost", "sql": "sum(orders.cost)"}
    await service.call("remember", lesson, answering(True, []))
    assert (await service.call("query_metrics", {"metrics": ["gross"]}))["rows"] == [[701]]
