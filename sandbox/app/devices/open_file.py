"""Support for opening a file in the user's own editor."""

import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

DEFAULT_EDITORS = {"win32": ["notepad"], "darwin": ["open", "-t"]}
"""The default editor command on Windows and macOS, where simply opening a .py file may run it."""
ADVICE = "set VISUAL or EDITOR to the command of your editor"


def open_in_editor(file: Path, notify: Callable[[str], None]) -> None:
    """Start the user's editor on a file, without waiting. If the editor fails later, another thread calls `notify`."""
    chosen = (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip()
    try:
        words = [chosen] if shutil.which(chosen) else shlex.split(chosen, posix=os.name != "nt")
        program, *options = [word.strip('"') for word in words] or DEFAULT_EDITORS.get(sys.platform, ["xdg-open"])
        editor = subprocess.Popen([shutil.which(program) or program, *options, str(file)])
    except (OSError, ValueError) as error:
        notify(f"Cannot open {file} ({error}); {ADVICE}")
        return

    def wait() -> None:
        if editor.wait():
            notify(f"{program} could not open {file}; {ADVICE}")

    notify(f"Opening {file} with {program}")
    threading.Thread(target=wait, daemon=True).start()
