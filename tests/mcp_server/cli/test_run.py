import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.http import Response
from tests.support.stdio import sourcebrief

RECIPE = """
format = 1
title = "Price"
markdown = "{{param who}} pays {{list.price}}."
params = { who = "nobody" }
steps = [{ name = "list", tool = "http_api", url = "prices?who={{param who}}" }]
"""


def test_run_exits_0_when_complete_3_with_a_source_missing_and_1_on_a_mistake(site, write_config, tmp_path):
    config = write_config(f'[sources.prices]\nkind = "api"\nurl = "{site.url}/"')
    (tmp_path / "price.toml").write_text(RECIPE, encoding="utf-8")
    site.routes["/prices"] = [{"price": 31}]
    first = sourcebrief("run", "price.toml", "--set", "who=a=b", "--json", "--config", config, cwd=tmp_path)
    assert (first.returncode, site.requests[-1].query) == (0, {"who": "a=b"})

    site.routes["/prices"] = Response(status=403)
    folder = Path(json.loads(first.stdout)["files"]["recipe"]).parent
    second = sourcebrief("run", folder, "--config", config)
    assert (second.returncode, site.requests[-1].query) == (3, {"who": "a=b"})
    assert "based on 0 of 1 sources" in second.stdout
    assert second.stderr.startswith("Missing: prices")

    third = sourcebrief("run", folder, "--set", "who", "--config", config)
    assert (third.returncode, third.stderr) == (1, "--set who gives no value.\nWrite --set NAME=VALUE.\n")


def test_chinese_names_are_written_under_an_ascii_locale(site, write_config, tmp_path, monkeypatch):
    config = write_config(f'[sources.prices]\nkind = "api"\nurl = "{site.url}/"')
    recipe = RECIPE.replace("Price", "价格").replace("list", "价目")
    (tmp_path / "price.toml").write_text(recipe, encoding="utf-8")
    site.routes["/prices"] = [{"price": 31}]
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert sourcebrief("run", "price.toml", "--config", config, cwd=tmp_path).stderr == ""
    assert [path.name for path in tmp_path.glob("reports/*/evidence/*")] == ["价目.parquet"]


def test_run_says_what_was_cut_and_what_changed(site, write_config, tmp_path):
    config = write_config(f'limits.max_rows = 1\n[sources.prices]\nkind = "api"\nurl = "{site.url}/"')
    (tmp_path / "price.toml").write_text(RECIPE + 'figures = { "list.price" = "30" }', encoding="utf-8")
    site.routes["/prices"] = [{"price": 31}, {"price": 47}]
    done = sourcebrief("run", "price.toml", "--config", config, cwd=tmp_path)
    assert (done.returncode, done.stderr[:26]) == (3, "Incomplete: prices (only 1")
    assert "Cut at limits.max_rows" in done.stderr
    assert "since the text was written: 1\n" in done.stdout


def test_two_jobs_at_the_same_minute_each_send_their_own_report(site, write_config, tmp_path):
    site.routes |= {"/prices": [{"price": 31}], "*": b"ok"}
    text = f'sources.prices = {{ kind = "api", url = "{site.url}/" }}\n'
    for job in ("payroll", "news"):
        text += f'channels.{job} = {{ kind = "webhook", url = "{site.url}/{job}", unattended = true }}\n'
        (tmp_path / f"{job}.toml").write_text(RECIPE.replace("Price", job, 1), encoding="utf-8")
    write_config(text)
    with ThreadPoolExecutor() as pool:
        runs = pool.map(
            lambda job: sourcebrief("run", f"{job}.toml", "--send", job, cwd=tmp_path), ["payroll", "news"]
        )
    assert [done.returncode for done in runs] == [0, 0]
    sent = {request.path: request.json()["title"] for request in site.requests if request.method == "POST"}
    assert sent == {"/payroll": "payroll", "/news": "news"}


def test_nothing_runs_for_a_channel_that_needs_a_person(site, write_config, tmp_path):
    write_config(f'channels.team = {{ kind = "webhook", url = "{site.url}" }}')
    done = sourcebrief("run", "price.toml", "--send", "team", cwd=tmp_path)
    assert (done.returncode, "unattended = true" in done.stderr, site.requests) == (1, True, [])


def test_a_recipe_is_sent_only_if_its_condition_holds(site, write_config, tmp_path):
    write_config(
        f'sources.prices = {{ kind = "api", url = "{site.url}/" }}\n'
        f'channels.team = {{ kind = "webhook", url = "{site.url}/team", unattended = true }}'
    )
    (tmp_path / "price.toml").write_text(RECIPE + 'only_if = "list.is_dear"', encoding="utf-8")
    seen = []
    for is_dear in (False, True):
        site.routes |= {"/prices": [{"price": 31, "is_dear": is_dear}], "/team": b"ok"}
        done = sourcebrief("run", "price.toml", "--send", "team", cwd=tmp_path)
        seen.append((done.returncode, sum(request.path == "/team" for request in site.requests)))
    assert seen == [(0, 0), (0, 1)]
