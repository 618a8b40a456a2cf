import json
from urllib.request import urlopen

import pytest

from mcp_server.demo import MARKER, site_if_demo
from mcp_server.demo.build import build
from mcp_server.demo.folder import Demo
from tools.core.problem import Problem


def test_edits_outlast_a_later_day(tmp_path, set_clock):
    set_clock("2027-06-15T12:00Z")
    files = [build(tmp_path), tmp_path / "recipes/weekly-sales.toml", tmp_path / "shop.definitions.toml"]
    for file in files:
        file.write_text("# mine")
    set_clock("2027-07-15T12:00Z")
    build(tmp_path)
    assert [file.read_text() for file in files] == ["# mine"] * 3
    assert "2027-07-1" in (tmp_path / "feedback.csv").read_text(encoding="utf-8")


def test_another_language_replaces_the_files_and_keeps_those_that_were_edited(tmp_path):
    config = build(tmp_path)
    config.write_text("# mine")
    build(tmp_path, "zh")
    build(tmp_path)
    assert "商城" in config.read_text(encoding="utf-8")
    assert "销售周报" in (tmp_path / "recipes/weekly-sales.toml").read_text(encoding="utf-8")
    assert {file.name: file.read_text() for file in tmp_path.rglob("*.bak")} == {
        "sourcebrief.toml.bak": "# mine"
    }


def test_an_earlier_releases_folder_gets_the_new_recipes_and_keeps_its_config(tmp_path, set_clock):
    set_clock("2026-12-01T12:00Z")
    for name in ("shop.db", "feedback.csv"):
        (tmp_path / name).touch()
    (tmp_path / MARKER).write_text(json.dumps({"format": 1, "port": 8500, "built": "2026-12-01"}))
    (tmp_path / "sourcebrief.toml").write_text("# mine")
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/competitor-review.toml").write_text("# old")
    assert build(tmp_path).read_text() == "# mine"
    assert "127.0.0.1:8500" in (tmp_path / "recipes/competitor-review.toml").read_text(encoding="utf-8")
    assert (tmp_path / "recipes/competitor-review.toml.bak").read_text() == "# old"
    assert (tmp_path / "shop.db").stat().st_size


@pytest.mark.parametrize("damaged", [MARKER, "shop.db"])
def test_a_damaged_folder_is_named(tmp_path, damaged):
    build(tmp_path)
    (tmp_path / damaged).write_text("?" * 2000)
    with pytest.raises(Problem, match=tmp_path.name):
        build(tmp_path, "zh")


def test_an_english_and_a_chinese_demo_run_at_once_and_each_gets_its_own_pages(tmp_path):
    english, chinese = (build(tmp_path / language, language).parent for language in ("en", "zh"))
    with site_if_demo(english), site_if_demo(chinese):
        for folder, rival in ((english, "Voltara"), (chinese, "沃塔")):
            for _ in range(10):
                with urlopen(f"http://127.0.0.1:{Demo(folder).state.port}/voltara/espresso") as page:
                    assert rival in page.read().decode()
