import pytest

from tests.support import reports
from tests.support.http import Response
from tools.delivery import posting
from tools.report import model as m


def workflow(request):
    """It refuses a wrong envelope, and accepts a card that is too large only to drop it."""
    message = request.json()
    (attachment,) = message["attachments"]
    is_card = attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    if not (message["type"] == "message" and is_card and "contentUrl" in attachment):
        return Response({"error": {"code": "TriggerInputSchemaMismatch", "message": "No match"}}, 400)
    return Response(status=202)


@pytest.fixture
def channel(site):
    site.routes["/invoke"] = workflow
    return f'kind = "teams"\nurl = "{site.url}/invoke?sig=abcdefghijklmnopqrstuvwxyz"'


def body(site):
    assert len(site.requests[-1].body) < 21_000
    return site.requests[-1].json()["attachments"][0]["content"]["body"]


def read(element):
    """The texts, nested as their elements are. Any element that reads Markdown is an error."""
    inner = {"RichTextBlock": "inlines", "Container": "items", "ColumnSet": "columns", "Column": "items"}
    if element["type"] == "TextRun":
        return element["text"]
    found = [read(each) for each in element[inner[element["type"]]]]
    return found[0] if len(found) == 1 else found


async def test_a_card_has_the_banner_tiles_and_tables_and_no_markup(outbox, site, channel):
    tile = m.Tile(label="Revenue", value=reports.figure("$523"), direction="up", change=reports.text("+12%"))
    blocks = [
        m.Tiles(tiles=[tile, m.Tile(label="Orders", value=m.Marked(text="7", reason="untraced"))]),
        reports.paragraph("<at>All</at> [pay](https://x.example) {{DATE(2020-01-01T00:00:00Z)}}"),
        reports.table(["Region", "n"], [("North", "2")], ["left", "right"]),
    ]
    outbox.set_up(channel, reports.report(blocks, title="Review"))
    assert (await outbox.send())["status"] == "sent"
    assert [read(each) for each in body(site)][:6] == [
        "Review",
        ["Based on 4 of 5 sources", "🔴 Missing: prices (No answer in 10 s)"],
        [["Revenue", "$523", "▲ +12%"], ["Orders", "7 [untraced]"]],
        "＜at>All＜/at> [pay](https://x.example) { {DATE(2020-01-01T00:00:00Z)}}",
        ["Region", "n"],
        ["North", "2"],
    ]
    assert body(site)[1]["style"] == "attention"


async def test_a_large_table_goes_whole_as_lines(outbox, site, channel):
    table = reports.table(list("abcde"), [list("12345")] * 50)
    outbox.set_up(channel, reports.report([table, reports.paragraph("So we grow.")]))
    await outbox.send()
    shown = [read(each) for each in body(site)]
    assert (shown.count("1 | 2 | 3 | 4 | 5"), "So we grow." in shown) == (50, True)
    assert "Only the start" not in outbox.questions[0]


async def test_a_long_report_is_cut_in_its_own_language(outbox, site, channel):
    outbox.set_up(channel, reports.report([reports.paragraph("茶" * 900)] * 30, "zh"))
    await outbox.send()
    assert read(body(site)[-1]) == f"以下内容从略，完整报告见 {outbox.saved.id}。"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (
            Response({"error": {"code": "WorkflowTriggerIsNotEnabled", "message": "It is off."}}, 400),
            "400: (WorkflowTriggerIsNotEnabled) It is off. Nothing was sent.",
        ),
        (Response(status=404), "Nothing was sent. Check in Teams"),
        (
            b"Microsoft Teams endpoint returned HTTP error 413 with ContextId x",
            "error 413 with ContextId x. Nothing",
        ),
        (b"Microsoft Teams endpoint returned HTTP error 429", "limiting our rate"),
        ("<html>Sign in</html>", "may have arrived"),
    ],
)
async def test_a_refusal_gives_the_reason(outbox, site, channel, answer, words, monkeypatch):
    monkeypatch.setattr(posting, "_FIRST_WAIT_S", 0)
    site.routes["/invoke"] = answer
    outbox.set_up(channel)
    assert words in " ".join((await outbox.send())["error"].values())
