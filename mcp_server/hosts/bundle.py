"""Starts the server from the settings that a host keeps for our bundle, which come as variables."""

import logging
import os

from tools.core.config import find_config
from tools.core.problem import Problem

SETTINGS = "Settings > Extensions > Sourcebrief > Configure"


def is_bundle() -> bool:
    return os.environ.get("SOURCEBRIEF_BUNDLE") == "true"


def serve_arguments() -> list[str]:
    """Also brings the config into line with the folder, file and database that are chosen."""
    if os.environ.get("SOURCEBRIEF_DEMO") == "true":
        return ["serve", "--demo"]
    import anyio

    from tools.service.admin.chosen import Choice, follow

    choices = [
        # Taken out, or it would hide the value that is saved in .env.
        Choice("folder", "SOURCEBRIEF_FOLDER", os.environ.pop("SOURCEBRIEF_FOLDER", "")),
        Choice("file", "SOURCEBRIEF_FILE", os.environ.pop("SOURCEBRIEF_FILE", "")),
        Choice("database", "SOURCEBRIEF_DATABASE", os.environ.get("SOURCEBRIEF_DATABASE", ""), True),
    ]
    config = find_config()
    try:
        anyio.run(follow, config, choices)
    except (Problem, ValueError, OSError) as error:  # a broken config is explained by each call
        logging.getLogger(__name__).error("The settings were not applied: %s", error)
    return ["serve", "--config", str(config)]
