"""The browser of the person at this machine."""

import os
import subprocess
import sys
import threading

# In a process of its own: a browser would inherit our standard streams, which are the protocol.
_OPEN = "import sys, webbrowser; webbrowser.open(sys.stdin.read())"


def open_in_browser(address: str) -> None:
    """Returns at once. The address may hold a secret, so it is no argument of the process."""
    opener = subprocess.Popen(
        [sys.executable, "-I", "-c", _OPEN],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # With a terminal's name, webbrowser would start a text browser that nobody sees.
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        start_new_session=True,
    )
    threading.Thread(target=opener.communicate, args=(address.encode(),), daemon=True).start()
