import os

import pytest

from tests.support import reports
from tests.support.http import Response
from tests.support.stdio import sourcebrief


@pytest.fixture
def send(site, write_config, tmp_path):
    site.routes["/hook"] = b"ok"
    channel = f'kind = "slack"\nurl = "{site.url}/hook"\n'
    config = write_config(f"[channels.team]\n{channel}[channels.cron]\n{channel}unattended = true")
    saved = reports.save(reports.report(), tmp_path / "reports")
    return lambda *words, **options: sourcebrief("send", saved.id, *words, "--config", config, **options)


def test_yes_needs_an_unattended_channel_and_a_piped_answer_is_no_person(send, site):
    assert "unattended = true" in send("team", "--yes").stderr
    piped = send("team", input="y\n")
    assert (piped.returncode, site.requests) == (1, [])
    assert "Missing: prices" in piped.stdout


def test_a_scheduled_run_holds_back_missing_sources_and_sends_once_unless_told(send, site):
    assert (send("cron", "--yes").returncode, site.requests) == (3, [])
    for more, count in [([], 1), ([], 1), (["--again"], 2)]:
        assert (send("cron", "--yes", "--allow-missing", *more).returncode, len(site.requests)) == (0, count)


def test_a_report_over_a_half_read_source_is_held_back_and_says_so_when_sent(site, write_config):
    def page(request):
        return Response(status=400) if request.query.get("page") == "2" else [{"n": 1}, {"n": 2}]

    site.routes |= {"/items": page, "/hook": b"ok"}
    config = write_config(f"""
        sources.prices.kind = "api"
        sources.prices.url = "{site.url}/"
        sources.prices.paging = {{ style = "page", param = "page" }}
        channels.cron = {{ kind = "webhook", url = "{site.url}/hook", unattended = true }}
    """)
    recipe = config.with_name("r.toml")
    recipe.write_text("""
        format = 1
        title = "Prices"
        markdown = "{{table items}}"
        steps = [{ name = "items", tool = "http_api", url = "items" }]
    """)
    held = sourcebrief("run", recipe, "--send", "cron", "--config", config)
    assert (held.returncode, site.requests[-1].path) == (3, "/items")
    assert "Incomplete: prices" in held.stderr
    assert sourcebrief("run", recipe, "--send", "cron", "--allow-missing", "--config", config).returncode == 0
    body = site.requests[-1].json()
    assert (body["incomplete"][0]["source"], "Incomplete: prices" in body["text"]) == ("prices", True)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "status", "count"), [(b"y\n", 0, 1), (b"\n", 1, 0)])
def test_a_person_answers_at_the_terminal(send, site, typed, status, count):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    done = send("team", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, len(site.requests)) == (status, count)
    assert "Title: Quarterly review" in done.stderr


@pytest.mark.parametrize(
    "command", [("send", " Latest", "cron", "--yes"), ("run", "latest", "--send", "cron")]
)
def test_the_latest_report_is_never_sent_unseen(send, site, tmp_path, command):
    done = sourcebrief(*command, "--allow-missing", cwd=tmp_path)
    assert (done.returncode, site.requests) == (1, [])
    assert "sourcebrief run RECIPE --send cron" in done.stderr
