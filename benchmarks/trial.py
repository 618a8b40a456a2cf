"""Lets a model that knows nothing of Sourcebrief use it as a host's would, and counts what that took.

python -m benchmarks.trial CONFIG CHAT tools      what `tools/list` gives, with no server instructions
python -m benchmarks.trial CONFIG CHAT round      one round: stdin has a JSON list of {"tool", "arguments"}
python -m benchmarks.trial CONFIG CHAT count      rounds, calls, saves and tokens so far

Like Claude Desktop, it cannot ask the user anything. Each chat's calls are kept beside the config.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks.tokens import tokens
from tools.core.compact import compact


async def main(config: Path, chat: str, step: str) -> None:
    log = config.with_name(f"{chat}.jsonl")
    if step == "count":
        rounds = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
        calls = [call for each in rounds for call in each]
        saves = sum(call["tool"] == "save_report" for call in calls)
        sent, replied = (sum(tokens(compact(call[key])) for call in calls) for key in ("arguments", "reply"))
        print(f"{len(rounds)} rounds, {len(calls)} calls, {saves} saves, tokens {sent:,} in, {replied:,} out")
        return
    server = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "mcp_server", "serve", "--config", str(config)],
        env=os.environ | {"SOURCEBRIEF_THREAD": chat, "SOURCEBRIEF_HOME": str(config.with_name("home"))},
    )
    async with Client(server) as client:
        if step == "tools":
            for tool in (await client.list_tools()).tools:
                print(
                    compact({"name": tool.name, "description": tool.description, "input": tool.input_schema})
                )
            return
        calls = json.load(sys.stdin)
        answers = await asyncio.gather(*(client.call_tool(each["tool"], each["arguments"]) for each in calls))
    for call, answer in zip(calls, answers, strict=True):
        call["reply"] = answer.structured_content
        print(f"{call['tool']}: {compact(call['reply'])}\n")
    with log.open("a", encoding="utf-8") as file:
        file.write(compact(calls) + "\n")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).absolute(), *sys.argv[2:4]))
