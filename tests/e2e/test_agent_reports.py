"""The library against our own server."""

import sqlite3
from contextlib import closing

import pytest

from client_agent import Agent, AgentError, DatabaseSnapshot, Sourcebrief, ToolResult
from mcp_server.server import SourcebriefServer
from tests.client_agent.asking import ask, errors, only
from tests.client_agent.fake_model import MODEL, call, calls, serving

TOTAL = ("sql_query", {"query": "SELECT sum(total) AS total FROM sales"})
NOTHING = ("sql_query", {"query": "SELECT * FROM sales WHERE total < 0"})


@pytest.fixture(autouse=True)
def model():
    with serving() as fake:
        yield fake


@pytest.fixture
def shop(tmp_path, open_service, site):
    """The server in this process. The command's tests, and the last one here, start it over stdio."""
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.executescript("CREATE TABLE sales (total INTEGER); INSERT INTO sales VALUES (40), (2)")
    site.routes["/hook"] = {"ok": True}
    config = f"""
        sources.shop = {{ kind = "sql", url = "sqlite:///shop.db" }}
        channels.team = {{ kind = "webhook", url = "{site.url}/hook" }}
    """
    return SourcebriefServer(open_service(config))


def save(sent, column="total"):
    return "save_report", {
        "title": "Sales",
        "markdown": f"We sold {{{{{sent.data[0]['result']}.{column}}}}}.",
    }


async def test_a_report_waits_until_the_model_has_seen_the_empty_results(model, shop):
    model.script(calls(TOTAL), lambda s: calls(save(s), NOTHING), lambda s: calls(save(s)), "Done.")
    events = await ask(server=shop)
    assert model.sent[1].said("user") == ["How did we do?"]  # A whole result is no news.
    assert model.sent[1].data[0]["rows"] == [[42]]
    _, held_back, empty = model.sent[2].data
    assert held_back["error"].startswith("Not saved")
    assert empty["result"] in model.sent[2].said("user")[-1]
    assert len({sent.instructions for sent in model.sent}) == 1
    assert "42" in events[-1].report.markdown


async def test_a_report_is_sent_only_after_a_yes(model, shop, site):
    def send(sent):
        return call("send_report", report=sent.data[1]["report"], channel="team")

    answers = iter([False, True])
    model.script(calls(TOTAL), lambda sent: calls(save(sent)), send, send, "Sent.")
    await ask(server=shop, confirm=lambda message: next(answers))
    assert [reply["status"] for reply in model.sent[-1].data[2:]] == ["declined", "sent"]
    assert len(site.requests) == 1


async def test_the_last_turn_can_only_save_and_may_mend_a_bad_reference(model, shop):
    model.script(calls(TOTAL), lambda sent: calls(save(sent, "profit")), lambda sent: calls(save(sent)))
    events = await ask(server=shop, max_rounds=1)
    assert [list(sent.tools) for sent in model.sent[1:]] == [["save_report"]] * 2
    assert [result.is_error for result in only(ToolResult, events)] == [False, True, False]
    assert events[-1].limit_reached
    assert "42" in events[-1].report.markdown


async def test_a_snapshot_is_taken_once_a_thread_and_a_bad_query_fails_alone(model, shop):
    good = DatabaseSnapshot({"total": TOTAL[1]["query"]})
    mixed = DatabaseSnapshot({"count": "SELECT count(*) FROM sales", "bad": "SELECT * FROM nowhere"})
    model.script("Done.")
    async with Agent(MODEL, server=shop, context=[good, mixed]) as agent:
        events = [event async for event in agent.stream("Hi", thread="a")]
        await agent.run("Hi", thread="a")
        await agent.run("Hi", thread="b")
    totals = [next(x for x in s.instructions.splitlines() if x.startswith("- total:")) for s in model.sent]
    assert totals[0] == totals[1] != totals[2]
    assert '"rows":[[42]]' in totals[0]
    assert '"rows":[[2]]' in model.sent[0].instructions
    assert [message[:29] for message in errors(events)] == ["The snapshot query bad failed"]


async def test_a_bad_config_is_an_error_before_the_model_is_asked(model, write_config):
    with pytest.raises(AgentError, match="sources"):
        await ask(server=Sourcebrief(write_config("[sorces.shop]")))
    assert model.sent == []


async def test_a_report_that_was_only_read_is_neither_the_answer_nor_news(model, shop):
    model.script(calls(TOTAL), lambda sent: calls(save(sent)), "Done.")
    await ask(server=shop)
    model.script(call("read_report", report="latest"), "It said 42.")
    events = await ask(server=shop)
    assert model.sent[-1].data[0]["results"][0]["result_count"] == 1
    assert (events[-1].report, model.sent[-1].said("user")) == (None, ["How did we do?"])


async def test_a_call_about_the_latest_report_waits_for_the_save_before_it(model, shop):
    schedule = "schedule_report", {"report": "latest", "cron": "0 9 * * 1", "channel": "team"}
    asked = []
    model.script(
        calls(TOTAL),
        lambda s: calls(save(s, "profit"), schedule),
        lambda s: calls(save(s), schedule),
        "Done.",
    )
    events = await ask(server=shop, confirm=lambda message: asked.append(message) is None)
    *_, held_back, saved, scheduled = only(ToolResult, events)
    assert held_back.content == "Not run, as the report before it was not saved."
    assert (scheduled.data["status"], scheduled.data["report"]) == ("scheduled", saved.data["report"])
    assert len(asked) == 1


async def test_the_first_metric_that_is_remembered_can_be_queried_in_the_next_round(model, shop):
    model.script(
        call("remember", source="shop", name="takings", text="All sales", sql="sum(sales.total)"),
        call("query_metrics", metrics=["takings"]),
        "42.",
    )
    await ask(server=shop, confirm=lambda message: True)
    assert ["query_metrics" in sent.tools for sent in model.sent] == [False, True, True]
    assert model.sent[-1].data[1]["rows"] == [[42]]


async def test_stubs_keep_a_results_period_and_doubts_and_never_ask_for_a_second_save(model, defined):
    twice = "SELECT sum(amount) AS total FROM orders JOIN lines ON lines.order_id = orders.id"
    model.script(
        calls(
            ("sql_query", {"query": twice}),
            ("query_metrics", {"metrics": ["revenue"], "by": ["market"], "grain": "day", "period": "2024"}),
        ),
        lambda sent: calls(save(sent)),
        call("list_tables"),
        "Done.",
    )
    server = SourcebriefServer(defined().service)
    events = await ask(server=server, ephemeral=["sql_query", "query_metrics", "save_report"])
    doubted, metric, saved, _ = model.sent[-1].data
    assert "more than once" in doubted["notes"][0]
    assert (metric["period"], metric["formats"], "rows" in metric) == ("2024", {"revenue": "USD"}, False)
    assert saved == {"report": events[-1].report.name, "note": "The rest was already shown."}
    assert "more than once" in events[-1].report.warnings[0]
