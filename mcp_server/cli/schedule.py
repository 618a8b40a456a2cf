"""`sourcebrief schedule`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mcp_server.cli.common import ConfigOption, with_service
from tools.core.names import suggest
from tools.core.problem import Problem

if TYPE_CHECKING:
    from tools.service import Service


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="See, remove and run scheduled reports.", no_args_is_help=True, rich_markup_mode=None
    )
    group.command("list")(list_schedules)
    for command in (remove, install, tick):
        group.command()(command)
    app.add_typer(group, name="schedule")


def list_schedules(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False, config: ConfigOption = None
) -> None:
    """Show each schedule, with its next time and its last outcome."""
    from tools.service import Service
    from tools.service.scheduling import listing

    found = listing(Service(config))
    if as_json:
        print(json.dumps(found, ensure_ascii=False))
        return
    for schedule in found["schedules"]:
        print(f"{schedule.pop('schedule')}  {schedule.pop('title')}")
        print(*(f"  {key.replace('_', ' '):<13}{value}" for key, value in schedule.items()), "", sep="\n")
    print(f"Times are in {found['timezone']}." if found["schedules"] else "Nothing is scheduled.")
    for note in found["notes"]:
        print(note)


def remove(
    name: Annotated[str, typer.Argument(metavar="SCHEDULE", help="Its id, or its report's.")],
    config: ConfigOption = None,
) -> None:
    """Stop a schedule. Its reports stay."""
    from tools.service import Service, scheduling

    print(f"Removed {scheduling.remove(Service(config), name)}.")


def install(
    timer_name: Annotated[
        str | None,
        typer.Option(
            "--timer", metavar="NAME", help="cron, launchd or task-scheduler; by default, this system's."
        ),
    ] = None,
    show: Annotated[bool, typer.Option("--print", help="Print the entry, and change nothing.")] = False,
    take_out: Annotated[bool, typer.Option("--remove", help="Take the entry out again.")] = False,
    config: ConfigOption = None,
) -> None:
    """Have the system call tick every minute."""
    from mcp_server.hosts.launch import own_command
    from mcp_server.timers import TIMERS, USUAL
    from tools.core.files import file_name_for
    from tools.service import Service
    from tools.service.scheduling import expect_ticks

    if (timer_name := timer_name or USUAL) not in TIMERS:
        raise Problem.bad_request(f"There is no timer {timer_name}.", suggest(timer_name, TIMERS))
    if show and take_out:
        raise Problem.bad_request("--print and --remove do not go together.", "Leave one out.")
    service = Service(config)
    timer = TIMERS[timer_name](
        f"sourcebrief-{file_name_for(str(service.path.resolve()))[-12:]}",
        own_command("schedule", "tick", "--config", str(service.path), "--home", str(service.home)),
    )
    if take_out:
        print(f"Removed from {timer.title}." if timer.remove() else f"It is not in {timer.title}.")
        expect_ticks(service, False)
        return
    absent = service.config.variables_outside_dotenv()
    if show:
        print(timer.entry(), end="")
    else:
        timer.install()
        expect_ticks(service, True)
        print(f"{timer.title} now runs the schedules of {service.path}, while this machine is awake.")
    if absent:
        beside = service.path.with_name(".env")
        typer.echo(
            f"Warning: {timer.title} lacks your shell's variables. Put in {beside}: {', '.join(absent)}",
            err=True,
        )


def tick(
    config: ConfigOption = None,
    home: Annotated[
        Path | None, typer.Option("--home", metavar="FOLDER", help="In place of SOURCEBRIEF_HOME.")
    ] = None,
) -> None:
    """Run what is due, and print a line for each run."""
    from mcp_server.http.ticking import ticker

    async def work(service: "Service") -> None:
        await ticker(service, print).tick()

    with_service(config, work, home)
