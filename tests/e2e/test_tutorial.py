"""docs/tutorial.md, followed as it is written."""

import email
import email.policy
import os
import re
import shlex
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from tests.support.environment import ROOT, free_port
from tests.support.scheduling import CRONTAB, move_into_past
from tests.support.stdio import COMMAND

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"(.*?)```(\w+)\n(.*?)```", re.DOTALL)
STAND_IN = (
    r"\b[rs]_(?P<letter>[a-z])(?P=letter){5,}\b"  # such as r_aaaaaa, where the reader has an id of their own
)


class Reader:
    """Saves the files that the page gives, types its commands at a terminal, and looks for its output."""

    def __init__(self, mail_port):
        self.own = {"127.0.0.1:8025": f"127.0.0.1:{mail_port}"}

    def follow(self, text):
        for words, language, block in BLOCK.findall(text):
            if language == "console":
                for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                    command, *shown = step.splitlines()
                    output = self.type(command)
                    for line in shown:
                        self.find(line, output)
            else:
                with Path(re.findall(r"`(\w+\.\w+)`", words)[-1]).open("a", encoding="utf-8") as file:
                    file.write(self.with_own_names(block))

    def with_own_names(self, text):
        for written, own in self.own.items():
            text = text.replace(written, own)
        return text

    def type(self, command):
        keyboard, terminal = os.openpty()
        os.write(keyboard, b"y\n")
        done = subprocess.run(
            ["/bin/sh", "-c", self.with_own_names(command)],
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        os.close(keyboard)
        os.close(terminal)
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        return done.stdout.replace("[y/N]: ", "[y/N]: y\n")  # as the terminal echoes it

    def find(self, line, output):
        pattern = ".*".join(map(re.escape, self.with_own_names(line).split("…")))
        new = re.search(STAND_IN, pattern)
        found = re.search(f"^{re.sub(STAND_IN, r'([rs]_[a-z0-9]+)', pattern)}$", output, re.MULTILINE)
        assert found, f"The page shows\n{line}\nbut the command printed\n{output}"
        if new:
            self.own[new[0]] = found[1]


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.append(message.get_body(["plain"]).get_content())
        return "250 OK"


@pytest.fixture
def mail():
    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port(), server_hostname="test")
    server.start()
    yield server
    server.stop()


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    """Goes to an empty folder, with stand-ins for cron and a browser. Gives cron's table."""
    programs = tmp_path / "bin"
    programs.mkdir()
    ours = f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n'
    for name, script in {"sourcebrief": ours, "crontab": CRONTAB, "xdg-open": "#!/bin/sh\n"}.items():
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("BROWSER", "xdg-open")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return programs / "table"


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are for Linux's timer and browser")
def test_the_tutorial_ends_in_a_report_that_cron_rebuilds_and_mails(crontab, mail, tmp_path):
    setting_up, undoing = PAGE.split("To undo this step")
    reader = Reader(mail.port)
    reader.follow(setting_up)
    assert ["Japan sold $6,000." in text for text in mail.handler] == [True]

    def on_monday():
        move_into_past(tmp_path / "home", timedelta(days=8))
        reader.type(crontab.read_text().removeprefix("* * * * * "))

    reader.type("echo '1006,Japan,$700' >> orders.csv")
    on_monday()
    assert "Japan sold $6,700." in mail.handler[1]
    Path("targets.csv").unlink()
    on_monday()
    assert len(mail.handler) == 2
    assert "Held back" in reader.type("sourcebrief schedule list")

    reader.follow(undoing)
    assert crontab.read_text().strip() == ""
