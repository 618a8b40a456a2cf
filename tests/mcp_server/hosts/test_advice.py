import os
import re
import shlex
import sysconfig

from tests.support.stdio import call, sourcebrief, stdio_client


async def test_a_user_with_no_config_gets_a_command_that_works_and_is_told_when_to_restart(tmp_path):
    (tmp_path / "sales.csv").write_text("amount\n5\n")
    as_under_uv_run = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath}
    async with stdio_client("--config", tmp_path / "my work/sourcebrief.toml", env=as_under_uv_run) as host:
        await host.list_tools()
        hint = (await call(host, "list_tables"))["error"]["hint"]
        assert sysconfig.get_path("scripts") in hint
        command = re.search("`sourcebrief (.+?)`", hint)[1].replace("NAME URL_OR_PATH", "sales sales.csv")
        assert sourcebrief(*shlex.split(command), cwd=tmp_path).returncode == 0

        [note] = (await call(host, "list_tables"))["notes"]
        assert re.fullmatch("If you lack the tools get_schema, .*sql_query.*quit this app .*", note)
        await host.list_tools()
        assert "notes" not in await call(host, "list_tables")


async def test_a_broken_config_keeps_its_own_remedy(write_config):
    async with stdio_client("--config", write_config("[sources")) as host:
        assert (await call(host, "list_tables"))["error"]["hint"].startswith("Mend that line.")
