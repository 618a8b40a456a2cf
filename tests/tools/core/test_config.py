import pytest

from tools.core.config import find_config
from tools.core.secrets import scrub


@pytest.mark.parametrize(
    ("text", "message", "hint"),
    [
        ('report = "x"', "Unknown setting report.", "Did you mean reports?"),
        ("[limits]\ntimout_s = 3", "Unknown setting limits.timout_s.", "Did you mean timeout_s?"),
        ("[limits]\nmax_rows = 0", "limits.max_rows is wrong", "Correct it"),
        ('timezone = "Beijing"', "Beijing is not a time zone", "Correct it"),
        (
            '[sources.shop]\nkind = "sql"\nurl = "sqlite:///x"\ntimezone = "Asia/Shanghai"',
            "timezone is not a setting of sources.shop.",
            "above every [table]",
        ),
        ("[sources.shop\n", "is not valid TOML", "Mend that line"),
        ('[sources.shop]\nkind = "sqll"', "unknown kind, sqll", "Did you mean sql?"),
        ('[sources.shop]\nurl = "x"', "sources.shop.kind is missing", "Use one of: sql, files"),
        ('[sources.shop]\nkind = "sql"', "sources.shop.url is missing", "Add url"),
        (
            '[sources.shop]\nkind = "sql"\nurll = "x"',
            "Unknown setting sources.shop.urll.",
            "Did you mean url?",
        ),
        (
            '[sources.a]\nkind = "api"\nurl = "http://127.0.0.1/"\npaging = { style = "page", parm = "p" }',
            "Unknown setting sources.a.paging.parm.",
            "Did you mean param?",
        ),
    ],
)
async def test_a_bad_config_names_the_cause_and_the_remedy(open_service, text, message, hint):
    service = open_service(text)
    error = (await service.call("list_tables", {}))["error"]
    assert message in error["message"]
    assert str(service.path) in error["message"]
    assert hint in error["hint"]


async def test_a_config_saved_by_notepad_opens(open_service):
    assert open_service('\ufefftimezone = "Asia/Shanghai"\r\n').config.timezone == "Asia/Shanghai"


async def test_a_secret_comes_from_the_env_file_and_is_masked_afterwards(open_service, tmp_path):
    (tmp_path / ".env").write_text("SHOP_PASSWORD=p@ss$w0rd/1\n")
    service = open_service(
        '[sources.shop]\nkind = "sql"\nurl = "postgresql://a:${SHOP_PASSWORD}@127.0.0.1:1/x"'
    )
    reply = await service.call("sql_query", {"query": "SELECT 1"})
    assert reply["error"]["kind"] == "unavailable"
    assert "w0rd" not in str(reply)
    assert scrub("as p@ss$w0rd/1 or p%40ss%24w0rd%2F1") == "as *** or ***"


def test_a_password_in_any_url_is_masked():
    assert scrub("at mysql://me:an@other@db/x now") == "at mysql://me:***@db/x now"


def test_the_config_is_looked_for_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_config().parent.name == "sourcebrief"
    (tmp_path / "sourcebrief.toml").touch()
    assert find_config() == tmp_path / "sourcebrief.toml"
    monkeypatch.setenv("SOURCEBRIEF_CONFIG", "named.toml")
    assert find_config() == tmp_path / "named.toml"
    assert find_config(tmp_path / "given.toml") == tmp_path / "given.toml"


async def test_a_dotenv_saved_as_utf16_is_named_and_fails_only_its_source(open_service, tmp_path):
    (tmp_path / ".env").write_text("NAME=shop", encoding="utf-16")
    service = open_service('[sources.a]\nkind = "sql"\nurl = "sqlite:///${NAME}.db"')
    error = (await service.call("list_tables", {}))["sources"][0]["error"]
    assert ".env" in error["message"]
    assert error["hint"] == "Save it as UTF-8 text."
