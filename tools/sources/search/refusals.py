"""Why a search service said no: in its own words, with the remedy that fits."""

from contextlib import suppress

from tools.core.compact import clipped
from tools.core.problem import Problem
from tools.net.response import HttpResponse

_LONGEST_REASON = 300

_KEY = "Check this source's key or password."
_PLAN = "Asking again will not help. The user must change their plan or its limit, or wait until it renews."
_QUERY = "Change the query: shorter, and in plain words."
_LATER = "Try again later."
# Brave's statuses say less than its codes: it answers a bad key with 422, and a spent quota with 429.
_BY_CODE = {"SUBSCRIPTION_TOKEN_INVALID": _KEY, "QUOTA_LIMITED": _PLAN, "OPTION_NOT_IN_PLAN": _PLAN}
# 432 and 433 are Tavily's own.
_BY_STATUS = {400: _QUERY, 401: _KEY, 402: _PLAN, 403: _KEY, 414: _QUERY, 422: _QUERY, 432: _PLAN, 433: _PLAN}


def refusal_in(reply: HttpResponse, engine: str) -> Problem | None:
    """None for a success, and for a failure of which the status says all that is known."""
    reason, code = _said(reply)
    if not (reason or code in _BY_CODE or reply.status in _BY_STATUS):
        return None
    asks_to_wait = f"It asks for a wait of {wait:.0f} s." if (wait := reply.retry_after) else None
    hint = _BY_CODE.get(code) or asks_to_wait or _BY_STATUS.get(reply.status, _LATER)
    because = clipped(" ".join((reason or code).split()), _LONGEST_REASON)
    message = f"{engine} answered {reply.status}" + (f": {because}" if because else ".")
    return Problem("bad_request" if hint == _QUERY else "unavailable", message, hint)


def _said(reply: HttpResponse) -> tuple[str, str]:
    """The reason and its code. Services nest them: `detail.error` at Tavily, `error.detail` at Brave."""
    said: object = None
    with suppress(Problem):
        said = reply.json()
    is_success = 200 <= reply.status < 300
    if is_success and not (isinstance(said, dict) and not said.keys() & {"results", "web"}):
        return "", ""
    code = ""
    while said and isinstance(said, dict | list):
        if isinstance(said, list):
            said = said[0]
        else:
            code = str(said.get("code") or code)
            said = next(filter(None, map(said.get, ("error", "detail", "message", "msg"))), None)
    if not (isinstance(said, str) or is_success or "html" in reply.media_type):
        said = reply.text[: 4 * _LONGEST_REASON]
    return said if isinstance(said, str) else "", code
