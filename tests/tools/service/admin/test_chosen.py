import tomllib

import pytest

from tools.service import Service
from tools.service.admin.chosen import Choice, follow

OWN = '# mine\n[sources.folder]\nkind = "files"\npath = "."\n'


@pytest.fixture
def folders(tmp_path):
    for name, file in (("north", "leeds.csv"), ("south's $1 #2", "bath.csv"), ("notes", "plan.md")):
        (tmp_path / name).mkdir()
        (tmp_path / name / file).write_text("n\n1\n")
    return tmp_path


async def choose(config, folder):
    await follow(config, [Choice("folder", "CHOSEN", str(folder))])
    return tomllib.loads(config.read_text(encoding="utf-8"))["sources"]


async def listed(config, name):
    async with Service(config) as service:
        return (await service.call("list_tables", {"source": name}))["sources"][0]


async def test_a_choice_is_added_changed_and_removed_beside_the_users_own_source(write_config, folders):
    config = write_config(OWN)
    assert list(await choose(config, folders / "north")) == ["folder", "folder_2"]
    assert "leeds" in str(await listed(config, "folder_2"))
    await choose(config, folders / "south's $1 #2")
    assert "bath" in str(await listed(config, "folder_2"))
    assert (await choose(config, folders / "notes"))["folder_2"]["kind"] == "text"
    await choose(config, "")
    assert config.read_text() == OWN


async def test_what_was_added_to_the_source_stays_and_an_unchanged_choice_writes_nothing(
    write_config, folders
):
    config = write_config("")
    await choose(config, folders / "north")
    config.write_text(config.read_text() + "timeout_s = 30\n")
    before = config.stat()
    await choose(config, folders / "north")
    assert (config.stat().st_ino, config.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert (await choose(config, folders / "south's $1 #2"))["folder"]["timeout_s"] == 30


async def test_a_folder_that_is_away_for_a_while_keeps_its_source(write_config, folders):
    config = write_config("")
    before = await choose(config, folders / "notes")
    (folders / "notes").rename(folders / "away")
    assert await choose(config, folders / "notes") == before


async def test_a_choice_that_cannot_be_read_says_so_as_a_source(write_config, folders):
    await choose(config := write_config(""), folders / "gone")
    assert "gone" in (await listed(config, "folder"))["error"]["message"]


async def test_a_databases_url_is_written_nowhere(tmp_path):
    config = tmp_path / "new/sourcebrief.toml"
    await follow(config, [Choice("database", "CHOSEN", "postgresql://me:hunter22@db/shop", is_database=True)])
    assert [file.read_text() for file in config.parent.iterdir()] == [
        '[sources.database]\nkind = "sql"\nurl = "${CHOSEN}"\n'
    ]
