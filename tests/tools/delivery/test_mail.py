import base64
import ipaddress
import re
import ssl
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from PIL import Image

from tests.support import reports
from tests.support.environment import free_port
from tests.support.http import Response
from tools.delivery import mail
from tools.delivery.channel import Attempt
from tools.delivery.kinds import open_channel

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")
TEAM = """kind = "email"
from = "报告 <reports@example.com>"
to = ["ada@example.com", "Li, Lei <li@example.com>"]
"""


class Inbox:
    def __init__(self):
        self.envelopes, self.unknown, self.hang_up = [], None, False

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        if self.hang_up:
            server.transport.abort()
        return "250 OK"

    async def auth_XOAUTH2(self, server, arguments):
        proof = base64.b64decode(arguments[1]) if arguments[1:] else await server.challenge_auth("")
        if re.fullmatch(b"user=reports@example.com\1auth=Bearer (granted-token)+\1\1", proof):
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message="535 5.7.3 Authentication unsuccessful")

    def message(self):
        (envelope,) = self.envelopes
        return message_from_bytes(envelope.content, policy=policy.default)


@pytest.fixture
def serve():
    started = []

    def start(scheme="smtp", **options):
        inbox, port = Inbox(), free_port()
        started.append(Controller(inbox, hostname="127.0.0.1", port=port, server_hostname="test", **options))
        started[-1].start()
        return inbox, f'{TEAM}url = "{scheme}://127.0.0.1:{port}"\n'

    yield start
    for controller in started:
        controller.stop()


@pytest.fixture
def tls(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, pem = x509.Name.from_rfc4514_string("CN=test"), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "ca.pem").write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "ca.pem")
    return context


def signs_in(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"ada", b"p@ss/word"), handled=False)


async def test_a_report_arrives_with_its_charts_inline_and_its_files(outbox, serve):
    inbox, channel = serve()
    report = reports.report([reports.paragraph(".收入"), reports.chart("bar", ["a"], {"n": [1.0]})], "zh")
    outbox.set_up(channel + 'cc = "bo@example.com"\nattach = ["md", "Word"]', report)
    assert (await outbox.send())["status"] == "sent"
    message = inbox.message()
    assert inbox.envelopes[0].rcpt_tos == ["ada@example.com", "li@example.com", "bo@example.com"]
    assert message["Subject"] == "季度回顾：价格、销售与用户反馈"
    assert {"基于 4/5 个数据源", ".收入"} <= set(message.get_body(("plain",)).get_content().splitlines())
    (image,) = (part for part in message.walk() if part.get_content_type() == "image/png")
    assert re.findall(r'src="cid:(.*?)"', message.get_body(("html",)).get_content()) == [
        image["Content-ID"][1:-1]
    ]
    assert image.get_content().startswith(b"\x89PNG")
    attached = {part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()}
    assert attached == {path.name: path.read_bytes() for path in map(outbox.saved.path, ["md", "docx"])}


async def test_one_text_may_name_several_recipients_and_none_is_dropped(outbox, serve):
    inbox, channel = serve()
    outbox.set_up(channel + 'cc = "Wu, Bo <bo@example.com>，cy@example.com; "')
    await outbox.send()
    assert inbox.envelopes[0].rcpt_tos[2:] == ["bo@example.com", "cy@example.com"]
    outbox.set_up(channel + 'cc = "bo@example.com, cy"')
    assert "cy' is not one address" in (await outbox.send())["error"]["message"]


async def test_the_evidence_workbook_is_attached_only_on_request(outbox, serve):
    inbox, channel = serve()
    outbox.set_up(channel, formats=["xlsx"])
    await outbox.send()
    assert [part.get_filename()[-5:] for part in inbox.message().iter_attachments()] == [".html"]


@pytest.mark.parametrize("title", ["Hi\r\nBcc: x@example.com", "=?utf-8?q?Hi=0D=0ABcc:_x@example.com?="])
async def test_a_title_adds_no_header(outbox, serve, title):
    inbox, channel = serve()
    outbox.set_up(channel, reports.report(title=title))
    await outbox.send()
    assert (inbox.message()["Bcc"], "Bcc:" in inbox.message()["Subject"]) == (None, True)


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
async def test_it_signs_in_over_tls_to_a_trusted_server_only(outbox, serve, tls, scheme, option):
    inbox, channel = serve(scheme, authenticator=signs_in, auth_require_tls=scheme == "smtp", **{option: tls})
    channel += 'username = "ada"\n'
    for more, words in [("", "is not trusted"), ('ca_bundle = "ca.pem"', "user name and password")]:
        outbox.set_up(f'{channel}password = "wrong"\n{more}')
        assert words in (await outbox.send())["error"]["message"]
    outbox.set_up(channel + 'password = "p@ss/word"\nca_bundle = "ca.pem"')
    assert (await open_channel(outbox.service.config, "team").check()).endswith("over TLS")
    assert ((await outbox.send())["status"], len(inbox.envelopes)) == ("sent", 1)


async def test_another_machine_without_tls_gets_nothing(outbox, serve, monkeypatch):
    monkeypatch.setattr(mail, "is_this_machine", lambda host: False)
    inbox, channel = serve()
    outbox.set_up(channel)
    assert ((await outbox.send())["error"]["kind"], inbox.envelopes) == ("refused", [])


async def test_one_unknown_recipient_stops_the_mail_for_all(outbox, serve):
    inbox, channel = serve()
    inbox.unknown = "li@example.com"
    outbox.set_up(channel)
    assert (
        "550 for li@example.com: No such user. Nothing was sent" in (await outbox.send())["error"]["message"]
    )
    assert inbox.envelopes == []


async def test_a_mail_that_is_too_large_names_the_setting(outbox, serve):
    outbox.set_up(serve(data_size_limit=1000)[1])
    assert (await outbox.send())["error"]["hint"] == "Attach less, with channels.team.attach."


async def test_a_line_that_drops_after_the_message_brings_no_second_one(outbox, serve):
    inbox, channel = serve()
    inbox.hang_up = True
    outbox.set_up(channel)
    for _ in range(2):
        assert "may have arrived" in (await outbox.send())["error"]["message"]
    assert len(inbox.envelopes) == 1


def microsoft_365(serve, tls):
    def refuse(*_):
        said = "535 5.7.139 Authentication unsuccessful, basic authentication is disabled."
        return AuthResult(success=False, handled=False, message=said)

    inbox, channel = serve(authenticator=refuse, auth_required=True, tls_context=tls)
    return inbox, channel + 'ca_bundle = "ca.pem"\n'


async def test_a_refused_password_gives_the_servers_reason_and_the_way_out(outbox, serve, tls):
    outbox.set_up(microsoft_365(serve, tls)[1] + 'username = "ada"\npassword = "p@ss/word"')
    error = (await outbox.send())["error"]
    assert "535 5.7.139 Authentication unsuccessful, basic authentication is disabled." in error["message"]
    assert "Set channels.team.oauth2" in error["hint"]


@pytest.mark.parametrize("token", ["granted-token", "granted-token" * 45], ids=["short", "long"])
async def test_it_signs_in_with_an_oauth_token(outbox, serve, tls, site, token):
    inbox, channel = microsoft_365(serve, tls)
    channel += (
        f'oauth2 = {{ token_url = "{site.url}/token", client_id = "app", client_secret = "shh-quiet" }}\n'
    )
    site.routes["/token"] = Response({"error_description": "AADSTS7000215: Invalid secret shh-quiet."}, 401)
    outbox.set_up(channel)
    assert "AADSTS7000215: Invalid secret ***. Nothing was sent" in (await outbox.send())["error"]["message"]
    site.routes["/token"] = {"access_token": token}
    outbox.set_up(channel + 'username = "other@example.com"')
    assert "OAuth token: 535 5.7.3 Authentication unsuccessful" in (await outbox.send())["error"]["message"]
    outbox.set_up(channel)
    assert (await open_channel(outbox.service.config, "team").check()).endswith("over TLS")
    assert ((await outbox.send())["status"], len(inbox.envelopes)) == ("sent", 1)


async def test_a_notice_is_plain_text(outbox, serve):
    inbox, table = serve()
    outbox.set_up(table)
    channel = open_channel(outbox.service.config, "team")
    await channel.send(channel.pack_notice("运行失败", ["one", "two"]), Attempt("key"))
    assert (inbox.message()["Subject"], inbox.message().get_content().split()) == ("运行失败", ["one", "two"])


async def test_a_mail_has_the_logo_and_no_script(outbox, serve):
    inbox, channel = serve()
    Image.new("RGB", (60, 20), "navy").save(outbox.folder / "logo.png")
    outbox.set_up(channel + '[brand]\nlogo = "logo.png"')
    await outbox.send()
    parts = list(inbox.message().walk())
    pages = [part.get_content() for part in parts if part.get_content_type() == "text/html"]
    assert ["<script" in page for page in (*pages, outbox.saved.path("html").read_text("utf-8"))] == [
        False,
        False,
        True,
    ]
    assert ("cid:logo" in pages[0], "<logo>" in [part["Content-ID"] for part in parts]) == (True, True)
