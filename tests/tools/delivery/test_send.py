import hmac
import json
import time

import anyio
import pytest
from mcp.types import ElicitResult

from tests.support import reports
from tests.support.environment import ROOT, free_port
from tests.support.http import Response
from tests.support.stdio import call, stdio_client
from tools.core.problem import Problem
from tools.delivery.kinds import open_channel
from tools.delivery.ledger import Record

HOOK = "/hook/s3cr3t-s3cr3t-s3cr3t"


@pytest.fixture
def hook(outbox, site):
    site.routes[HOOK] = {"ok": True}
    outbox.set_up(
        f'kind = "webhook"\nurl = "{site.url}{HOOK}"\nto = "Sales"\nsecret = "key"\ntimeout_s = 0.5'
    )
    return site


def recorded(outbox):
    (path,) = (outbox.folder / "home/local/sends").glob("*.json")
    assert "s3cr3t" not in path.read_text()
    return [send["outcome"] for send in json.loads(path.read_text())["sends"]]


async def test_the_person_sees_what_matters_and_then_it_is_sent(outbox, hook):
    assert (await outbox.send())["status"] == "sent"
    *shown, fingerprint, question = outbox.questions[0].split("\n")
    assert shown == [
        f"To: Sales (webhook, {hook.host})",
        "Title: Quarterly review: prices, sales and feedback",
        f"Report: {outbox.saved.id}",
        "Based on 4 of 5 sources",
        "Missing: prices (No answer in 10 s)",
    ]
    assert (fingerprint[:9], question) == ("Content: ", "Send it to team?")
    (request,) = hook.requests
    assert "Sales rose." in request.json()["markdown"]
    assert (
        request.headers["X-Sourcebrief-Signature"]
        == "sha256=" + hmac.digest(b"key", request.body, "sha256").hex()
    )
    assert recorded(outbox) == ["sent"]


@pytest.mark.parametrize(("answer", "status"), [(False, "declined"), (None, "needs_confirmation")])
async def test_without_a_yes_nothing_is_sent(outbox, hook, answer, status):
    outbox.answer = answer
    reply = await outbox.send()
    assert (reply["status"], hook.requests) == (status, [])
    assert reply["command"].startswith("sourcebrief approve --config")


@pytest.mark.parametrize(
    "more", [{"yes": True}, {"confirm": True}, {"to": "x@example.com"}, {"channel": "x"}]
)
async def test_no_argument_confirms_or_readdresses_a_send(outbox, hook, more):
    outbox.answer = None
    assert ((await outbox.send(**more))["error"]["kind"], hook.requests) == ("bad_request", [])


async def test_repeated_and_simultaneous_calls_send_once(outbox, hook):
    async with anyio.create_task_group() as group:
        for _ in range(4):
            group.start_soon(outbox.send)
    reply = await outbox.send()
    assert (reply["status"], len(hook.requests)) == ("sent", 1)
    assert "not sent again" in reply["notes"][0]


async def test_an_edit_while_the_question_is_open_is_not_sent(outbox, hook):
    async def edit_then_agree(message):
        outbox.saved.path("md").write_text("Edited.")
        return True

    outbox.confirm = edit_then_agree
    await outbox.send()
    assert "Sales rose." in hook.requests[0].json()["markdown"]


async def test_a_refused_send_leaves_the_report_intact_and_can_be_retried(outbox, hook):
    before = {path: path.read_bytes() for path in outbox.saved.folder.rglob("*.*")}
    hook.routes[HOOK] = Response(f"No room at {HOOK}".encode(), 503)
    assert (await outbox.send())["error"]["message"].endswith("503: No room at /hook/***. Nothing was sent.")
    assert {path: path.read_bytes() for path in outbox.saved.folder.rglob("*.*")} == before
    hook.routes[HOOK] = b""
    assert (await outbox.send())["status"] == "sent"
    assert len({request.headers["Idempotency-Key"] for request in hook.requests}) == 1
    assert recorded(outbox) == ["failed", "sent"]


@pytest.mark.parametrize(
    "route",
    [lambda _: time.sleep(0.8) or b"", Response(status=504), Response(b"", 302, {"Location": "/other"})],
)
async def test_a_send_that_may_have_arrived_is_not_repeated(outbox, hook, route):
    hook.routes[HOOK] = route
    assert "may have arrived" in (await outbox.send())["error"]["message"]
    assert "--again" in (await outbox.send())["error"]["hint"]
    assert (len(hook.requests), recorded(outbox)) == (1, ["unknown"])


async def test_a_host_that_is_down_fails_the_check_and_leaves_no_doubt(outbox):
    outbox.set_up(f'kind = "webhook"\nurl = "http://127.0.0.1:{free_port()}{HOOK}"')
    assert "Nothing was sent" in (await outbox.send())["error"]["message"]
    with pytest.raises(Problem, match="Cannot reach"):
        await open_channel(outbox.service.config, "team").check()


async def test_a_check_leaves_the_hook_alone(outbox, hook):
    assert "answers" in await open_channel(outbox.service.config, "team").check()
    assert [(request.method, request.path) for request in hook.requests] == [("GET", "/")]


async def test_a_title_cannot_forge_a_line_of_the_question(outbox, site):
    report = reports.report(language="zh", title="周报\n收件人：boss\x1b[2J\u202e")
    outbox.set_up(f'kind = "webhook"\nurl = "{site.url}"', report)
    outbox.answer = False
    await outbox.send()
    assert [line[:3] for line in outbox.questions[0].splitlines()[:3]] == ["收件人", "标题：", "报告："]
    assert not {"\x1b", "\u202e"} & set(outbox.questions[0])


@pytest.mark.parametrize(
    ("channel", "words"),
    [
        ('kind = "slak"', "Did you mean slack?"),
        ('kind = "slack"\nurl = "hooks.example.com"', "https://"),
        ('kind = "slack"\nurl = "${NO_SUCH_HOOK}"', "NO_SUCH_HOOK"),
        ('kind = "slack"\nurl = "http://127.0.0.1"\nunatended = true', "Did you mean unattended?"),
        ('kind = "feishu"\napp_id = "a"', "those two and folder"),
        (
            'kind = "email"\nurl = "smtp://127.0.0.1"\nfrom = "a@b.c"\nto = ["a@b.c, d@e.f"]',
            "not one address",
        ),
    ],
)
async def test_a_mistake_in_a_channel_is_named(outbox, channel, words):
    outbox.set_up(channel)
    assert words in " ".join((await outbox.send())["error"].values())


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_a_host_confirms_through_elicitation(outbox, hook, mode):
    answers = [ElicitResult(action="accept", content={"confirm": True}), ElicitResult(action="decline")]

    async def person(context, params):
        assert "Missing: prices" in params.message
        return answers.pop()

    async with stdio_client(
        "--config", outbox.service.path, elicitation_callback=person, mode=mode
    ) as client:
        replies = [await call(client, "send_report", report="latest", channel="team") for _ in range(2)]
    assert ([reply["status"] for reply in replies], len(hook.requests)) == (["declined", "sent"], 1)


async def test_changed_content_makes_another_question(outbox, hook):
    outbox.answer = False
    await outbox.send()
    await outbox.send()
    outbox.saved.path("md").write_text("Edited.")
    await outbox.send()
    assert outbox.questions[0] == outbox.questions[1] != outbox.questions[2]


def test_a_record_of_format_1_still_opens():
    record = Record.model_validate_json((ROOT / "tests/formats/sends-1.json").read_bytes())
    assert record.standing("5f0c").recipients == ["team@example.com"]
