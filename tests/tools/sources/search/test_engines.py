import json
from types import SimpleNamespace

import pytest

from tests.support.environment import shared
from tests.support.http import Response, Site


@pytest.fixture
def search(site, open_service):
    async def search_(engine, path="", **arguments):
        config = (
            f'[sources.s]\nkind = "search"\nengine = "{engine}"\nurl = "{site.url}{path}"\nkey = "k-123456"'
        )
        return await open_service(config).call("web_search", {"query": "价格 & co", **arguments})

    return search_


def recorded(name):
    return json.loads(shared(f"data/api/{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("path", ["", "/", "/search"])
async def test_searxngs_recorded_reply_gives_hits_and_names_silent_engines(site, search, path):
    site.routes["/search"] = recorded("searxng_search")
    reply = await search("searxng", path)
    assert (reply["columns"], reply["result_count"], reply["complete"]) == (
        ["title", "url", "snippet"],
        6,
        True,
    )
    assert reply["rows"][0][0] == "What other shows do you rate as highly as (or close to) Severance?"
    assert reply["notes"][0].startswith("Engines that did not answer: brave")
    assert [request.query for request in site.requests] == [{"q": "价格 & co", "format": "json"}]


async def test_searxng_is_paged_up_to_the_limit(site, search):
    site.routes["/search"] = lambda r: {
        "results": [{"url": f"http://a.test/{r.query.get('pageno')}/{n}"} for n in range(10)]
    }
    assert ((await search("searxng", limit=25))["result_count"], len(site.requests)) == (25, 3)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Response(status=403), "search.formats"),
        ("<html>", "valid JSON"),
        (Response(status=404), "engine and url"),
    ],
)
async def test_a_searxng_that_cannot_search_is_an_outage(site, search, reply, words):
    site.routes["/search"] = reply
    error = (await search("searxng"))["error"]
    assert (error["kind"], words in str(error)) == ("unavailable", True)


async def test_braves_recorded_replies_come_without_markup(site, search):
    site.routes["/res/v1/web/search"] = recorded("brave_web")
    assert (await search("brave", limit=3))["rows"][0] == [
        "Facebook",
        "https://www.facebook.com/",
        "See posts, photos and more on Facebook",
    ]
    assert (site.requests[0].headers["X-Subscription-Token"], site.requests[0].query["count"]) == (
        "k-123456",
        "3",
    )
    site.routes["/res/v1/web/search"] = recorded("brave_web_2")
    assert (await search("brave", limit=1))["rows"][0][2].startswith("Translate texts & full")


async def test_brave_leaves_out_web_when_nothing_is_found(site, search):
    site.routes["/res/v1/web/search"] = {"type": "search", "query": {}}
    assert (await search("brave"))["result_count"] == 0


async def test_tavily_is_posted_to_with_a_bearer_key(site, search):
    site.routes["/search"] = {
        "results": [{"title": "T", "url": "https://a.test/", "content": "C", "score": 0.9}]
    }
    assert (await search("tavily", limit=3))["rows"] == [["T", "https://a.test/", "C"]]
    assert site.requests[0].json() == {"query": "价格 & co", "max_results": 3}
    assert site.requests[0].headers["Authorization"] == "Bearer k-123456"


async def test_ddgs_gives_hits_and_its_silence_is_an_outage(search, monkeypatch):
    from ddgs.ddgs import DDGS
    from ddgs.results import TextResult

    found = [TextResult(title="T", href="https://a.test/", body="B")]
    engine = SimpleNamespace(provider="p", name="p", search=lambda *_, **__: found)
    monkeypatch.setattr(DDGS, "_get_engines", lambda *_: [engine])
    assert (await search("ddgs"))["rows"] == [["T", "https://a.test/", "B"]]
    found.clear()
    assert (await search("ddgs", limit=2))["error"]["kind"] == "unavailable"


async def test_a_bang_that_redirects_the_query_to_another_site_is_not_followed(site, search):
    with Site() as other:
        site.routes["/search"] = Response(status=302, headers={"Location": f"{other.url}/?q=private"})
        assert ((await search("searxng"))["error"]["kind"], other.requests) == ("refused", [])
