from datetime import datetime

import pytest

from mcp_server.demo import build
from mcp_server.demo.site import usable_port
from tools.core import dates


@pytest.fixture
def set_clock(monkeypatch):
    """`set_clock("2028-02-29T12:00Z")` is the moment from which today is told, in any zone."""

    # A demo that lives on another day must not share its port with those of other tests.
    monkeypatch.setattr(build, "usable_port", lambda _: usable_port(0))

    def set_(moment):
        class Clock(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.fromisoformat(moment).astimezone(tz)

        monkeypatch.setattr(dates, "datetime", Clock)

    return set_
