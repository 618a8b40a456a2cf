import json
from urllib.parse import parse_qsl

import pytest

from tests.support import reports
from tests.support.http import Response
from tools.delivery import posting
from tools.delivery import slack as module
from tools.delivery.kinds import open_channel

CHART = reports.chart("bar", ["North", "华东"], {"Revenue": [1200.0, 30.0]})


def units(text):
    return len(text.encode("utf-16-le")) // 2


def is_valid(block):
    match block:
        case {"type": "header" | "section" as kind, "text": {"text": text}}:
            return 0 < units(text) <= {"header": 150, "section": 3000}[kind]
        case {"type": "table", "rows": rows, "column_settings": settings}:
            cells = [cell["text"] for row in rows for cell in row]
            is_small = len(rows) <= 100 and max(map(len, [settings, *rows])) <= 20
            return is_small and all(cells) and units("".join(cells)) <= 10_000
        case {"type": "image", "alt_text": text, "slack_file": {"id": file}}:
            return 0 < units(text) <= 2000 and file.startswith("F")
    return block["type"] == "rich_text"


def slack(request):
    """An incoming webhook, with Block Kit's limits."""
    blocks = request.json()["blocks"]
    fits = len(blocks) <= 50 and [block["type"] for block in blocks].count("table") <= 1
    return b"ok" if fits and all(map(is_valid, blocks)) else Response(b"invalid_blocks", 400)


def posted(site):
    return [request for request in site.requests if request.path == "/hook"][-1].json()["blocks"]


def cells(table):
    return [[cell["text"] for cell in row] for row in table["rows"]]


@pytest.fixture
def with_token(site, channel, monkeypatch):
    def place(request):
        if request.headers["Authorization"] != "Bearer xoxb-good":
            return {"ok": False, "error": "missing_scope"}
        assert int(dict(parse_qsl(request.body.decode()))["length"]) > 1000
        return {"ok": True, "upload_url": f"{site.url}/upload", "file_id": "F1"}

    monkeypatch.setattr(module, "_WAITS_FOR_PICTURES_S", (0, 0))
    site.routes |= {"/api/files.getUploadURLExternal": place, "/upload": b"OK", "/": b""}
    site.routes |= {"/api/files.completeUploadExternal": {"ok": True}, "/api/auth.test": {"ok": True}}
    return f'{channel}\ntoken = "xoxb-good"\napi = "{site.url}"'


@pytest.fixture
def channel(site):
    site.routes["/hook"] = slack
    return f'kind = "slack"\nurl = "{site.url}/hook"'


async def test_the_text_arrives_under_its_banner_and_mentions_nobody(outbox, site, channel):
    blocks = [
        reports.paragraph("<@U1> @here, a < 5, a@b.c"),
        reports.table(["Region", "n"], [("@here", "")]),
    ]
    outbox.set_up(channel, reports.report(blocks, title="<!channel> R&D"))
    assert (await outbox.send())["status"] == "sent"
    message = site.requests[0].json()
    assert message["text"] == "＜!channel&gt; R&amp;D"
    assert message["blocks"][1]["text"]["text"].splitlines() == [
        "Based on 4 of 5 sources",
        "🔴 Missing: prices (No answer in 10 s)",
        "",
        "＜＠U1> ＠here, a < 5, a@b.c",
    ]
    assert cells(message["blocks"][2]) == [["Region", "n"], ["＠here", " "]]


async def test_the_first_table_is_slacks_own_and_other_rows_are_lined_up(outbox, site, channel):
    table = reports.table(["Region", "n"], [("North", "2")], ["left", "right"])
    outbox.set_up(channel, reports.report([CHART, table, table]))
    assert (await outbox.send())["status"] == "sent"
    values, own, other = (block for block in posted(site) if block["type"] in ("table", "rich_text"))
    assert [each["align"] for each in own["column_settings"]] == ["left", "right"]
    assert [block["elements"][0]["elements"][0]["text"].splitlines() for block in (values, other)] == [
        ["Region | Revenue", "North  |   1,200", "华东   |      30"],
        ["Region | n", "North  | 2"],
    ]


@pytest.mark.parametrize(("rows", "columns", "cell"), [(300, 2, "1"), (90, 4, "word " * 20), (3, 30, "1")])
async def test_a_large_table_gives_up_rows_and_the_text_after_it_stays(
    outbox, site, channel, rows, columns, cell
):
    table = reports.table(["Head"] * columns, [[cell] * columns] * rows)
    outbox.set_up(channel, reports.report([table, reports.paragraph("The conclusion.")]))
    assert (await outbox.send())["status"] == "sent"
    said = json.dumps(posted(site))
    assert ("The conclusion." in said, f"of the table's {rows} rows" in said) == (True, rows > 3)


async def test_many_headings_stay_within_slacks_blocks(outbox, site, channel):
    outbox.set_up(channel, reports.report(reports.every_block().blocks[:2] * 40))
    assert ((await outbox.send())["status"], len(posted(site))) == ("sent", 50)


async def test_with_a_token_a_chart_goes_as_a_picture_once_slack_has_processed_it(outbox, site, with_token):
    answers = [slack, lambda _: Response(b"invalid_blocks", 400)]
    site.routes["/hook"] = lambda request: answers.pop()(request)
    outbox.set_up(with_token, reports.report([CHART]))
    reply = await outbox.send()
    assert (reply["status"], reply.get("notes"), answers) == ("sent", None, [])
    assert [request.body[:4] for request in site.requests if request.path == "/upload"] == [b"\x89PNG"]
    assert [block["slack_file"] for block in posted(site) if block["type"] == "image"] == [{"id": "F1"}]
    assert "token is good" in await open_channel(outbox.service.config, "team").check()


@pytest.mark.parametrize(("token", "why"), [("xoxb-other", "missing_scope"), ("xoxb-good", "Slack refused")])
async def test_without_its_pictures_the_message_still_goes_and_its_sender_is_told(
    outbox, site, with_token, token, why
):
    site.routes["/hook"] = lambda r: Response(b"invalid_blocks", 400) if b"slack_file" in r.body else slack(r)
    outbox.set_up(with_token.replace("xoxb-good", token), reports.report([CHART]))
    reply = await outbox.send()
    assert (reply["status"], why in reply["notes"][0]) == ("sent", True)
    assert cells(posted(site)[2]) == [["Region", "Revenue"], ["North", "1,200"], ["华东", "30"]]


async def test_an_untraced_figure_keeps_its_mark(outbox, site, channel):
    outbox.set_up(channel, reports.every_block())
    await outbox.send()
    assert "1. 17% [untraced] Prices" in json.dumps(posted(site))


@pytest.mark.parametrize("text", ["word " * 900, "🍵" * 2000, "茶" * 3500], ids=["words", "emoji", "chinese"])
async def test_a_long_report_fits_and_both_sides_are_told_of_the_cut(outbox, site, channel, text):
    outbox.set_up(channel, reports.report([reports.paragraph(text)] * 20, title=text[:300]))
    assert (await outbox.send())["status"] == "sent"
    assert "Only the start" in outbox.questions[0]
    assert site.requests[0].json()["blocks"][-1]["text"]["text"].endswith(f"is {outbox.saved.id}.")


async def test_a_rate_limit_is_waited_out_unless_the_wait_is_long(outbox, site, channel, monkeypatch):
    monkeypatch.setattr(posting, "_FIRST_WAIT_S", 0)
    answers = [b"ok", Response(b"", 429), Response(b"", 429, {"Retry-After": "600"})]
    site.routes["/hook"] = lambda _: answers.pop()
    outbox.set_up(channel)
    assert (await outbox.send())["error"]["hint"] == "Try again in 600 s."
    assert ((await outbox.send())["status"], answers) == ("sent", [])


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Response(b"channel_is_archived", 410), "Nothing was sent. Unarchive"),
        ({"ok": False, "error": "invalid_auth"}, "Nothing was sent"),
        ("<html>Sign in</html>", "may have arrived"),
    ],
)
async def test_only_ok_counts_as_sent(outbox, site, channel, answer, words):
    site.routes["/hook"] = answer
    outbox.set_up(channel)
    assert words in " ".join((await outbox.send())["error"].values())
