"""A saved report, shown in the host's chat through MCP Apps.

The view is an empty frame, the same for everyone. It reads the page as a resource, with the rights of the
host's user, so the page never passes through the model.
"""

from importlib.resources import files
from string import Template

import mcp_types as types

EXTENSION = "io.modelcontextprotocol/ui"
URI = "ui://report"
TOOLS = ("save_report", "run_recipe", "read_report")


def contents() -> types.TextResourceContents:
    from tools.service.page_script import policy, script

    here = files(__package__)
    code = script((here / "view.js").read_text(encoding="utf-8"))
    frame = Template((here / "view.html").read_text(encoding="utf-8"))
    return types.TextResourceContents(
        uri=URI,
        mime_type="text/html;profile=mcp-app",
        text=frame.substitute(code=code, policy=policy(code)),
        # It draws its own border, so that a reply with no report leaves no empty box.
        _meta={"ui": {"prefersBorder": False}},
    )
