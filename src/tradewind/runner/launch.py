"""Starts the local runner. Light to import, so that it can start while the engine is still loading."""

import subprocess
import sys

from tradewind.config import paths


def launch() -> "subprocess.Popen[bytes]":
    """It exits at once if this installation has a runner already."""
    with open(paths.runtime_folder() / "runner.log", "ab") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "tradewind.runner"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
