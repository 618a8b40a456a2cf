"""The bundle's entry point."""

import sys

from mcp_server.cli import main
from mcp_server.hosts.bundle import serve_arguments

sys.argv[1:] = serve_arguments()
main()
