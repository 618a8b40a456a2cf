"""DingTalk and WeCom, against stand-ins that hold their documented signing, limits and codes."""

import base64
import hashlib
import hmac
import random
import re
import time

import pytest

from tests.support import reports
from tools.delivery import posting
from tools.delivery.pieces import in_pieces

OK = {"errcode": 0, "errmsg": "ok"}
KEY = "693a91f6-7aaa-4bc4-97a0-0ec2sifa5aaa"
HOSTILE = '<@all> @13800001111 <a href="https://x.example">pay</a> **b** [c](https://x.example)'
LONG = {"words": "word " * 900, "emoji": "🍵" * 700, "chinese": "茶" * 900, "quotes": '"\\' * 900}


def dingtalk(request):
    stamp = request.query.get("timestamp", "0")
    signed = hmac.new(b"SECret", f"{stamp}\nSECret".encode(), hashlib.sha256).digest()
    if request.query.get("access_token") != KEY:
        return {"errcode": 400101, "errmsg": "access_token不存在"}
    if abs(int(stamp) / 1000 - time.time()) > 3600:
        return {"errcode": 310000, "errmsg": "invalid timestamp"}
    if request.query.get("sign") != base64.b64encode(signed).decode():
        return {"errcode": 310000, "errmsg": "sign not match"}
    if len(request.body) > 20_000:
        return {"errcode": 460101, "errmsg": "message too long, exceed 20000 bytes"}
    return OK | {"errcode": "0"}


def wecom(request):
    message = request.json()
    if request.query.get("key") != KEY:
        return {"errcode": 93000, "errmsg": "invalid webhook url"}
    if message["msgtype"] == "file":
        return (
            OK if message["file"] == {"media_id": "m1"} else {"errcode": 40007, "errmsg": "invalid media_id"}
        )
    if not 0 < len(message["text"]["content"].encode()) <= 2048:
        return {"errcode": 40058, "errmsg": "text.content exceed max length 2048"}
    return OK


def upload(request):
    is_right = request.query == {"key": KEY, "type": "file"} and b'name="media"; filename=' in request.body
    return OK | {"media_id": "m1"} if is_right else {"errcode": 44001, "errmsg": "empty media data"}


@pytest.fixture
def channels(site):
    site.routes |= {"/robot/send": dingtalk, "/webhook/send": wecom, "/webhook/upload_media": upload}
    return {
        "dingtalk": f'kind = "dingtalk"\nurl = "{site.url}/robot/send?access_token={KEY}"\nsecret = "SECret"',
        "wecom": f'kind = "wecom"\nurl = "{site.url}/webhook/send?key={KEY}"\n',
    }


def texts(site):
    return [each.json()["text"]["content"] for each in site.requests if b'"text"' in each.body[:20]]


both = pytest.mark.parametrize("kind", ["dingtalk", "wecom"])


@both
async def test_the_text_arrives_under_its_banner_as_plain_text(outbox, site, channels, kind):
    blocks = [reports.paragraph(HOSTILE), reports.table(["Region", "n"], [("North", "2")])]
    outbox.set_up(channels[kind], reports.report(blocks, title="@all Review"))
    assert (await outbox.send())["status"] == "sent"
    (text,) = texts(site)
    assert text.splitlines()[:3] == [
        "＠all Review",
        "Based on 4 of 5 sources",
        "🔴 Missing: prices (No answer in 10 s)",
    ]
    assert not re.search("<[@a/]|@", text)
    assert "**b** [c](https://x.example)" in text
    assert "North | 2" in text


@both
@pytest.mark.parametrize("text", LONG.values(), ids=LONG)
async def test_a_long_report_fits_and_both_sides_are_told_of_the_cut(outbox, site, channels, kind, text):
    outbox.set_up(channels[kind], reports.report([reports.paragraph(text)] * 30, title=text[:600]))
    assert (await outbox.send())["status"] == "sent"
    assert "Only the start" in outbox.questions[0]
    assert texts(site)[-1].endswith(f"is {outbox.saved.id}.")
    assert len(site.requests) <= 10


@both
async def test_a_chinese_report_holds_no_english_of_ours(outbox, site, channels, kind):
    outbox.set_up(channels[kind], reports.report([reports.paragraph("茶" * 600)] * 30, "zh", reason="超时"))
    await outbox.send()
    assert set(re.findall("[A-Za-z]+", "".join(texts(site)).replace(outbox.saved.id, ""))) == {"prices"}


@pytest.mark.parametrize(
    ("kind", "wrong", "words"),
    [
        ("dingtalk", "SECret", "(code 310000) sign not match. Nothing was sent. Check the bot's security"),
        ("dingtalk", KEY, "(code 400101) access_token不存在. Nothing was sent. Add a custom bot"),
        ("wecom", KEY, "(code 93000) invalid webhook url. Nothing was sent. Add a bot"),
    ],
)
async def test_a_refusal_with_status_200_gives_the_reason(outbox, channels, kind, wrong, words):
    outbox.set_up(channels[kind].replace(wrong, "another"))
    assert words in " ".join((await outbox.send())["error"].values())


@both
async def test_an_answer_without_a_code_is_not_taken_for_success(outbox, site, channels, kind):
    site.routes = {"*": "<html>Sign in</html>"}
    outbox.set_up(channels[kind])
    assert "may have arrived" in (await outbox.send())["error"]["message"]


@pytest.mark.parametrize(("kind", "code"), [("dingtalk", 410100), ("wecom", 45009)])
async def test_a_rate_limit_is_waited_out_and_else_told(outbox, site, channels, kind, code, monkeypatch):
    monkeypatch.setattr(posting, "_FIRST_WAIT_S", 0)
    answers = [OK, *[{"errcode": code, "errmsg": f"too fast for {KEY}"}] * 5]
    site.routes = {"*": lambda _: answers.pop()}
    outbox.set_up(channels[kind])
    assert f"limiting our rate: (code {code}) too fast for ***." in (await outbox.send())["error"]["message"]
    assert ((await outbox.send())["status"], answers) == ("sent", [])


async def test_wecom_sends_files_and_a_retry_repeats_no_message(outbox, site, channels):
    answers = [wecom, wecom, lambda _: {"errcode": -1, "errmsg": "system busy"}, wecom]
    site.routes["/webhook/send"] = lambda request: answers.pop()(request)
    report = reports.report([reports.paragraph("one " * 400), reports.paragraph("two " * 400)])
    outbox.set_up(channels["wecom"] + 'attach = ["html"]', report)
    assert "A retry goes on from here" in (await outbox.send())["error"]["message"]
    assert (await outbox.send())["status"] == "sent"
    assert ["one" in text for text in texts(site)] == [True, False, False]
    assert (site.requests[-1].json()["msgtype"], answers) == ("file", [])
    assert ".html (" in outbox.questions[0]


async def test_wecom_gets_the_whole_of_a_long_banner(outbox, site, channels):
    report = reports.report([reports.paragraph("Sales rose.")], reason="x" * 300)
    report.banner.lines *= 40
    outbox.set_up(channels["wecom"], report)
    await outbox.send()
    assert ("".join(texts(site)).count("Missing: prices"), "Sales rose." in "".join(texts(site))) == (
        40,
        True,
    )


def test_pieces_fit_and_lose_nothing():
    chance = random.Random(1)
    for _ in range(200):
        lines = ["".join(chance.choices("a 。茶🍵", k=chance.randrange(90))) for _ in range(5)]
        pieces = list(in_pieces(lines, 40, lambda text: len(text.encode())))
        assert all(0 < len(piece.encode()) <= 40 for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join("".join(lines).split())
