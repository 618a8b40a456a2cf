"""The script of a report's page, for a server that shows the page in a frame of its own."""

from tools.publish.render.html.templating import policy, script

__all__ = ["policy", "script"]
