import pytest

from tests.support.http import Site
from tools.service import Service

pytest_plugins = [
    "tests.support.browser",
    "tests.support.databases",
    "tests.support.defined",
    "tests.support.engines",
]


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    """No test reads or writes the real user's config or results."""
    monkeypatch.setenv("SOURCEBRIEF_HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "xdg"))
    for name in ("XDG_DOCUMENTS_DIR", "WIN_PD_OVERRIDE_PERSONAL"):
        monkeypatch.setenv(name, str(tmp_path / "documents"))
    for name in ("SOURCEBRIEF_CONFIG", "SOURCEBRIEF_THREAD", "SOURCEBRIEF_MODEL", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write_config(tmp_path):
    def write(text):
        path = tmp_path / "sourcebrief.toml"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
async def open_service(write_config):
    """`service = open_service(config_text)`, then `await service.call(tool, {...})`."""
    opened = []

    def open_(text):
        opened.append(Service(write_config(text)))
        return opened[-1]

    yield open_
    for service in opened:
        await service.__aexit__()


@pytest.fixture
def site():
    with Site() as started:
        yield started
