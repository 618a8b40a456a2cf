import base64
import hashlib
import hmac
from email import message_from_bytes, policy

import pytest

from tests.support import reports
from tests.support.http import Response
from tools.delivery import feishu, posting
from tools.delivery.kinds import open_channel

LINK = "https://example.com/docx/doc1"
CHART = reports.chart("bar", ["North"], {"Revenue": [1200.0]})


def form_of(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    parts = message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts()
    return {part["Content-Disposition"].params["name"]: part.get_payload(decode=True) for part in parts}


def tagged(card, tag):
    return [element for element in card["elements"] if element["tag"] == tag]


class Feishu:
    """A custom bot and the Drive import calls, with the limits and codes that Feishu documents."""

    def __init__(self, site):
        self.cards, self.uploads, self.tasks, self.tokens = [], [], [], 0
        self.bot_codes, self.statuses, self.expired = [], [0, 2, 1], set()
        self.dropped, self.images, self.may_upload_images = [], [], True
        self.bot = f'kind = "feishu"\nurl = "{site.url}/hook"\nsecret = "demo"\n'
        self.app = self.bot + f'api = "{site.url}"\napp_id = "a"\napp_secret = "b"\n'
        self.both = self.app + 'folder = "fld1"\n'
        site.routes = {"/hook": self.hook, "/open-apis/auth/v3/tenant_access_token/internal": self.token}
        site.routes["*"] = self.drive

    def hook(self, request):
        message = request.json()
        signed = hmac.new(f"{message['timestamp']}\ndemo".encode(), digestmod=hashlib.sha256).digest()
        if base64.b64decode(message["sign"]) != signed:
            return {"code": 19021, "msg": "sign match fail"}
        if self.bot_codes or len(request.body) > 20_000:
            return {"code": self.bot_codes.pop() if self.bot_codes else 9499, "msg": "refused"}
        tables = [each for each in message["card"]["elements"] if each["tag"] == "table"]
        if len(tables) > 5 or any(len(each["columns"]) > 50 or each["page_size"] > 10 for each in tables):
            return {"code": 11310, "msg": "card table number over limit"}
        self.cards.append(message["card"])
        return {"code": 0, "msg": "success"}

    def token(self, request):
        self.tokens += 1
        return {"code": 0, "tenant_access_token": f"t-token{self.tokens}", "expire": 7200}

    def drive(self, request):
        if request.headers["Authorization"] in self.expired:
            return Response({"code": 99991663, "msg": "Invalid access token"}, 400)
        match request.path.removeprefix("/open-apis/drive/"):
            case "v1/medias/upload_all":
                form = form_of(request)
                assert (form["parent_type"], int(form["size"])) == (b"ccm_import_open", len(form["file"]))
                self.uploads.append(form["file"])
                return {"code": 0, "data": {"file_token": "box1"}}
            case "/open-apis/im/v1/images" if self.may_upload_images:
                assert form_of(request)["image_type"] == b"message"
                self.images.append(form_of(request)["image"])
                return {"code": 0, "data": {"image_key": f"img_v3_{len(self.images)}"}}
            case "/open-apis/im/v1/images":
                return Response({"code": 99991672, "msg": "Access denied: im:resource"}, 400)
            case "v1/import_tasks":
                self.tasks.append(request.json())
                return {"code": 0, "data": {"ticket": "77"}}
            case "v1/import_tasks/77":
                status = self.statuses.pop()
                result = {"job_status": status, "url": "" if status else LINK, "extra": self.dropped}
                return {"code": 0, "data": {"result": result}}
            case "explorer/v2/folder/fld1/meta":
                return {"code": 0, "data": {"name": "Reports"}}
        return Response(status=404)


@pytest.fixture
def lark(site, monkeypatch):
    monkeypatch.setattr(feishu, "_POLL_S", 0.01)
    monkeypatch.setattr(posting, "_FIRST_WAIT_S", 0)
    return Feishu(site)


async def test_a_long_signed_message_gets_past_a_rate_limit_and_mentions_nobody(outbox, lark):
    lark.bot_codes = [11232]
    blocks = [reports.paragraph('收入"增长"。' * 20)] * 200
    outbox.set_up(lark.bot, reports.report(blocks, "zh", title='<at user_id="all">所有人</at>' + "长" * 300))
    assert (await outbox.send())["status"] == "sent"
    (card,) = lark.cards
    assert card["header"]["title"]["content"].startswith('＜at user_id="all">所有人＜/at>')
    assert card["header"]["template"] == "red"
    assert card["elements"][0]["text"]["content"].startswith("基于 4/5 个数据源")


async def test_five_tables_are_feishus_own_and_the_rest_are_lines(outbox, lark):
    tables = [reports.table(["地区", "收入"], [(f"第{n}区", "1,200")], ["left", "right"]) for n in range(6)]
    outbox.set_up(lark.bot, reports.report(tables, "zh"))
    assert (await outbox.send())["status"] == "sent"
    first, *others = tagged(lark.cards[0], "table")
    assert [(each["display_name"], each["horizontal_align"]) for each in first["columns"]] == [
        ("地区", "left"),
        ("收入", "right"),
    ]
    assert (first["rows"], len(others)) == ([{"c0": "第0区", "c1": "1,200"}], 4)
    assert "地区 | 收入\n第5区 | 1,200" in [each["text"]["content"] for each in tagged(lark.cards[0], "div")]


async def test_a_long_table_gives_up_rows_to_stay_within_a_bots_message(outbox, lark):
    table = reports.table(["评论"] * 6, [["送餐很快，味道也不错"] * 6] * 1000)
    outbox.set_up(lark.bot, reports.report([table, reports.paragraph("结论。")], "zh"))
    assert (await outbox.send())["status"] == "sent"
    after = tagged(lark.cards[0], "div")[-1]["text"]["content"]
    assert (after.startswith("本消息只列出表格 1,000 行中的前 50 行"), "结论。" in after) == (True, True)


async def test_with_an_app_charts_go_as_pictures_and_no_folder_is_needed(outbox, lark):
    outbox.set_up(lark.app, reports.report([CHART] * 2))
    assert (await outbox.send()).keys() & {"notes", "link", "error"} == set()
    assert [image[:4] for image in lark.images] == [b"\x89PNG"] * 2
    assert [each["img_key"] for each in tagged(lark.cards[0], "img")] == ["img_v3_1", "img_v3_2"]


async def test_an_app_that_may_not_upload_sends_a_charts_values_and_tells_only_its_sender(outbox, lark):
    lark.may_upload_images = False
    outbox.set_up(lark.app, reports.report([CHART]))
    (note,) = (await outbox.send())["notes"]
    assert (note.startswith("Sent without pictures."), "im:resource" in note) == (True, True)
    assert tagged(lark.cards[0], "table")[0]["rows"] == [{"c0": "North", "c1": "1,200"}]
    assert "im:resource" not in str(lark.cards)


async def test_lark_gets_its_own_api(outbox):
    outbox.set_up('kind = "lark"\napp_id = "a"\napp_secret = "b"\nfolder = "fld1"')
    assert open_channel(outbox.service.config, "team").recipients == [
        "folder fld1 (lark, open.larksuite.com)"
    ]


async def test_an_error_sent_with_status_200_is_a_failure(outbox, lark):
    outbox.set_up(lark.bot.replace("demo", "other"))
    error = (await outbox.send())["error"]
    assert ("code 19021" in error["message"], "signature" in error["hint"], lark.cards) == (True, True, [])


async def test_a_document_is_imported_despite_an_expired_token_and_the_message_links_to_it(outbox, lark):
    lark.expired = {"Bearer t-token1"}
    outbox.set_up(lark.both)
    assert "sees its folder" in await open_channel(outbox.service.config, "team").check()
    lark.tokens = 0
    assert (await outbox.send())["link"] == LINK
    assert lark.uploads == [outbox.saved.path("docx").read_bytes()]
    assert lark.tasks[0]["point"] == {"mount_type": 1, "mount_key": "fld1"}
    assert lark.cards[0]["elements"][0]["actions"][0]["url"] == LINK


async def test_a_document_that_feishu_cut_says_so_to_its_sender_and_its_readers(outbox, lark):
    lark.dropped = ["1001"]
    outbox.set_up(lark.both)
    note = f"Feishu left part of the report out of the document. The full report is {outbox.saved.id}."
    assert (await outbox.send())["notes"] == [note]
    assert lark.cards[0]["elements"][1]["text"]["content"] == note


async def test_retries_after_a_slow_import_and_a_refused_message_make_one_document(outbox, lark):
    lark.statuses, lark.bot_codes = [2] * 1000, [19024]
    outbox.set_up(lark.both + "timeout_s = 0.5")
    assert "still importing" in (await outbox.send())["error"]["message"]
    lark.statuses = [0]
    assert LINK in (await outbox.send())["error"]["message"]
    assert ((await outbox.send())["status"], len(lark.tasks), len(lark.cards)) == ("sent", 1, 1)


async def test_a_failed_import_sends_no_message_and_starts_afresh(outbox, lark):
    lark.statuses = [0, 116]
    outbox.set_up(lark.both)
    assert "(116). Nothing was sent" in (await outbox.send())["error"]["message"]
    assert ((await outbox.send())["status"], len(lark.tasks), len(lark.cards)) == ("sent", 2, 1)
