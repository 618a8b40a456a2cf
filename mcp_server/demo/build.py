"""Makes a folder the demo's."""

from pathlib import Path

from mcp_server.demo import MARKER
from mcp_server.demo.folder import ANOTHER_FOLDER, DATABASE, EXPORT, PORTS, Demo, State
from mcp_server.demo.site import usable_port
from tools.core.config import FILE_NAME
from tools.core.files import write_atomically
from tools.core.problem import Problem


def build(folder: Path, language: str | None = None) -> Path:
    """Gives the config's path. With no language, a folder keeps its own."""
    if not (folder / MARKER).exists():
        _claim(folder)
    demo = Demo(folder)
    if language and language != demo.state.language:
        demo.update(language=language, port=usable_port(PORTS[language]))
    else:
        demo.update()
    return folder / FILE_NAME


def _claim(folder: Path) -> None:
    for name in (FILE_NAME, DATABASE, EXPORT):
        if (folder / name).exists():
            message = f"{folder} already holds a {name}, which the demo would replace."
            raise Problem.refused(message, ANOTHER_FOLDER)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / MARKER, State(port=usable_port(PORTS["en"])).model_dump_json().encode())
    except OSError as error:
        raise Problem.unavailable(f"Cannot write in {folder}: {error.strerror}.", ANOTHER_FOLDER) from None
