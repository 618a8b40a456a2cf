import re
import sys

import pytest

from tools.core.extras import install_command, needs_extra
from tools.core.problem import Problem


def test_a_missing_extra_is_added_to_this_environment_and_nothing_is_reinstalled():
    with pytest.raises(Problem) as raised, needs_extra("sqlserver", "A SQL Server source"):
        import no_such_driver  # noqa: F401
    assert sys.executable in raised.value.hint
    assert re.search("""pip install .*['"]pymssql<2.7,>=2.6.1['"]$""", raised.value.hint)


def test_with_no_pip_the_command_names_the_uv_that_started_us(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setenv("UV", "/host/uv")
    assert install_command("tea").startswith("/host/uv pip install --python ")
