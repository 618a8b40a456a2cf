"""What the person at this machine may do and a model may not: run any file, and send unasked."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tools.core.caller import Caller, Reply
from tools.delivery.kinds import open_channel
from tools.delivery.send import Flags, deliver, refuse_latest
from tools.publish.saved import RECIPE
from tools.runtime.watch import as_problem
from tools.service.service import LOCAL, Service

__all__ = ["Flags", "open_channel", "refuse_latest", "run_file", "send"]


async def run_file(
    service: Service, recipe: str | Path, params: Mapping[str, Any] | None = None, formats: Sequence[str] = ()
) -> Reply:
    """`recipe` is a file, a report's folder, or a name that a model could give. Raises a Problem."""
    from tools.recipes.replay import find_recipe, replay

    path = Path(recipe)
    async with service.session("run") as call:
        try:
            files = [each for each in (path, path / RECIPE) if each.is_file()]
            path = files[0] if files else path if len(path.parts) > 1 else find_recipe(call, str(path))
            return await replay(call, path, params or {}, formats)
        except OSError as error:
            raise as_problem(error) from None


async def send(service: Service, report: str, channel: str, flags: Flags, caller: Caller = LOCAL) -> Reply:
    async with service.session("send", caller) as call:
        try:
            return await deliver(call, report, channel, flags)
        except OSError as error:
            raise as_problem(error) from None
