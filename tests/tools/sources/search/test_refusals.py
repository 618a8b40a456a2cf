import pytest

from tests.support.http import Response


def tavily(status, words):
    return "tavily", Response({"detail": {"error": words}}, status)


def brave(status, code, words, **headers):
    error = {"id": "0" * 400, "status": status, "code": code, "detail": words}
    return "brave", Response({"type": "ErrorResponse", "error": error}, status, headers)


@pytest.mark.parametrize(
    ("answer", "kind", "message", "hint"),
    [
        (tavily(432, "Over the plan's limit."), "unavailable", "432: Over the plan's limit.", "their plan"),
        (tavily(433, "Over the spending cap."), "unavailable", "433: Over the spending cap.", "their plan"),
        (tavily(401, "k-123456 is unknown."), "unavailable", "is unknown.", "source's key"),
        (tavily(400, "Query is too long."), "bad_request", "400: Query is too long.", "Change the query"),
        (
            ("tavily", Response({"detail": [{"msg": "Too short"}]}, 422)),
            "bad_request",
            "422: Too short",
            "query",
        ),
        (("tavily", Response(status=432)), "unavailable", "tavily answered 432.", "their plan"),
        (brave(422, "SUBSCRIPTION_TOKEN_INVALID", "Bad token."), "unavailable", "422: Bad token.", "key"),
        (brave(429, "QUOTA_LIMITED", "Quota spent."), "unavailable", "429: Quota spent.", "their plan"),
        (brave(400, "OPTION_NOT_IN_PLAN", "Not yours."), "unavailable", "400: Not yours.", "their plan"),
        (brave(429, "RATE_LIMITED", "Slow.", **{"Retry-After": "900"}), "unavailable", "429: Slow.", "900 s"),
        (brave(200, "INTERNAL", "Index down."), "unavailable", "200: Index down.", "later"),
        (("searxng", Response({"error": "No query"}, 400)), "bad_request", "400: No query", "query"),
        (
            ("searxng", Response(status=429)),
            "unavailable",
            "as its limiter does to programs.",
            "server.limiter",
        ),
        (
            ("searxng", {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}),
            "unavailable",
            "bing: CAPTCHA.",
            "other engines",
        ),
    ],
)
async def test_a_refusal_gives_the_services_reason_and_its_remedy(
    site, open_service, answer, kind, message, hint
):
    engine, site.routes["*"] = answer
    config = f'[sources.s]\nkind = "search"\nengine = "{engine}"\nurl = "{site.url}"\nkey = "k-123456"'
    error = (await open_service(config).call("web_search", {"query": "tea"}))["error"]
    assert error["kind"] == kind
    assert error["message"].endswith(message)
    assert hint in error["hint"]
    assert "k-123456" not in str(error)
