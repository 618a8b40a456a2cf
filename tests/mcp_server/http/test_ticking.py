import json
from datetime import UTC, datetime

import anyio
import pytest

from tests.support.scheduling import Planner
from tests.support.serving import http_server
from tools.service.scheduling import last_sign_in

ANA = '[users.ana]\ntoken = "ana-token"\nnotify = "own"\n'
USERS = ANA + '[users.bo]\ntoken = "bo-token"\n'
OIDC = '[http.oidc]\nissuer = "http://127.0.0.1:9"\naudience = "us"\n'


async def scheduled(planner, user):
    planner.user = user
    await planner.orders()
    assert (await planner.schedule())["status"] == "scheduled"
    return planner


@pytest.fixture
async def team(open_service, site, tmp_path):
    return await scheduled(Planner(open_service, site, tmp_path, USERS + OIDC), "ana")


async def test_a_run_is_its_owners_and_is_in_the_audit_log(team):
    assert await team.next_run() == "sent"
    assert len(list(team.folder.glob("reports/users/ana-*/*/recipe.toml"))) == 2
    lines = [json.loads(line) for path in sorted(team.folder.glob("home/audit/*")) for line in path.open()]
    assert [(line["user"], line["action"], line.get("status")) for line in lines[-3:]] == [
        ("ana", "schedule_report", "scheduled"),
        ("ana", "sql_query", None),
        ("ana", "scheduled_run", "sent"),
    ]


async def test_a_lost_source_stops_it_and_only_its_owner_hears(team):
    team.edit_config('notify = "own"', 'notify = "own"\nsources = ["prices"]')
    assert await team.next_run() == "failed"
    assert [len(team.got(name)) for name in ("team", "me", "own")] == [0, 0, 1]
    assert "shop" in await team.notes()
    team.user = "bo"
    assert await team.notes() == ""
    assert "Nothing is scheduled" in (await team.schedule("off"))["error"]["hint"]


async def test_a_removed_user_does_not_fall_to_the_providers_rights(team):
    team.edit_config(ANA, "")
    assert (await team.next_run(), team.got("team")) == ("failed", [])
    assert "The user ana has been removed" in team.got("me")[0]["text"]


async def test_a_providers_user_must_still_sign_in_and_has_the_providers_present_rights(
    open_service, site, tmp_path
):
    team = await scheduled(Planner(open_service, site, tmp_path, OIDC), "cy")
    assert await team.next_run() == "failed"
    assert "cy has not signed in for 90 days" in team.got("me")[0]["text"]
    last_sign_in(team.service.home, "cy").write(datetime.now(UTC))
    assert await team.next_run() == "sent"
    team.edit_config('audience = "us"', 'audience = "us"\nsources = ["prices"]')
    assert (await team.next_run(), len(team.got("team"))) == ("failed", 1)


async def test_replicas_tick_by_themselves_and_send_once(team):
    team.let_years_pass()
    mounted = team.folder / "replica.toml"
    mounted.write_text(team.config.read_text())
    with http_server("--config", mounted) as one, http_server("--config", mounted):
        with anyio.fail_after(60):
            while not team.entries()[0].runs().last:
                await anyio.sleep(0.05)
        async with one.client("ana-token") as client:
            await client.list_tools()
    await team.tick()
    assert len(team.got("team")) == 1
    assert last_sign_in(team.service.home, "ana").read()
