"""Whether anything calls `tick`, judged by when it was last called."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from tools.core.commands import command_line, where_the_command_is
from tools.core.config import Config
from tools.core.files import file_name_for, private_folder, write_atomically
from tools.schedules.wording import clock

LATE = timedelta(minutes=5)


class Stamp:
    """A file that holds one time. Its own modification time would not outlast a copy."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> datetime | None:
        try:
            return datetime.fromisoformat(self._path.read_text(encoding="ascii")).astimezone(UTC)
        except (OSError, ValueError):
            return None

    def write(self, time: datetime | None) -> None:
        private_folder(self._path.parent)
        write_atomically(self._path, time.isoformat().encode() if time else b"")


def last_tick(home: Path, config_path: Path) -> Stamp:
    return Stamp(home / "ticks" / file_name_for(str(config_path.resolve())))


def idle_warning(home: Path, config: Config) -> str | None:
    last = last_tick(home, config.path).read()
    if last and datetime.now(UTC) - last < LATE:
        return None
    state = (
        f"Nothing has run the schedules since {clock(last, config.timezone)}"
        if last
        else "Nothing is set to run schedules"
    )
    command = command_line("schedule", "install", "--config", str(config.path))
    return f"{state}, so none is sent. To mend that, run in a terminal: {command}{where_the_command_is()}"
