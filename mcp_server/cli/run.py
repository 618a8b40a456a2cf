"""`sourcebrief run`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from mcp_server.cli.common import ConfigOption, with_service
from mcp_server.cli.send import HELD_BACK, show_outcome
from tools.core.caller import Reply
from tools.core.problem import Problem

if TYPE_CHECKING:
    from tools.service import Service


def register(app: typer.Typer) -> None:
    app.command()(run)


def run(
    recipe: Annotated[str, typer.Argument(help="A recipe's name or file, or a saved report's id or folder.")],
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter. May be repeated.")
    ] = None,
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="F", help="Also docx, pptx, pdf or xlsx.")
    ] = None,
    channel: Annotated[
        str | None,
        typer.Option("--send", metavar="CHANNEL", help="Send the report to an unattended channel."),
    ] = None,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="With --send, send even what would be held back.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply of run_recipe.")] = False,
    config: ConfigOption = None,
) -> None:
    """Write a report from a recipe, with no model. Exit 3 means written, but held back."""
    from tools.service.commands import Flags, open_channel, refuse_latest, run_file, send

    params = {}
    for setting in settings or []:
        name, equals, value = setting.partition("=")
        if not equals:
            raise Problem.bad_request(f"--set {setting} gives no value.", "Write --set NAME=VALUE.")
        params[name.strip()] = value
    wanted = [name for each in formats or [] for name in each.split(",")]
    if allow_missing and not channel:
        raise Problem.bad_request("--allow-missing is about sending.", "Add --send CHANNEL, or leave it out.")

    async def work(service: "Service") -> Reply:
        if channel:
            refuse_latest(recipe, channel)
            open_channel(service.config, channel).require_unattended()
        reply = await run_file(service, recipe, params, wanted)
        if not as_json:
            _show(reply)
        try:
            if channel and reply.get("only_if") is False:
                print("Not sent: the recipe's only_if is false.", file=sys.stderr)
            elif channel:
                flags = Flags(yes=True, allow_missing=allow_missing)
                outcome = await send(service, reply["report"], channel, flags)
                reply |= {key: outcome[key] for key in ("status", "to", "link") if key in outcome}
                if not as_json:
                    show_outcome(outcome)
        finally:  # a send that fails leaves the report written
            if as_json:
                print(json.dumps(reply, ensure_ascii=False))
        return reply

    reply = with_service(config, work)
    raise typer.Exit(HELD_BACK if "held_back" in reply and reply.get("status") != "sent" else 0)


def _show(reply: Reply) -> None:
    print(f"{reply['report']}: based on {reply['sources_used']} of {reply['sources_total']} sources")
    if changed := reply.get("changed_count"):
        print(f"Figures that changed since the text was written: {changed}")
    print(*reply["files"].values(), sep="\n")
    held = reply.get("held_back", [])
    known = [
        each
        for each in reply["warnings"]
        if not any(each.startswith(line.rpartition(" (")[0] or line) for line in held)
    ]
    untraced = [f"Untraced: {', '.join(reply['untraced'])}"] if reply["untraced"] else []
    gaps = [*reply["missing"], *reply.get("incomplete", [])]
    known += [f"{each['source']}: {each['reason']}" for each in gaps if each["reason"] not in " ".join(held)]
    known += [f"Doubtful: {each['claim']} ({each['data']})" for each in reply["doubtful"]]
    known += [f"Written for other figures: {each}" for each in reply.get("dated", [])]
    for line in [*held, *known, *untraced, *reply.get("notes", [])]:
        print(line, file=sys.stderr)
