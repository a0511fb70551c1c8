"""Run the command in this process, or in one of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from click.testing import CliRunner, Result

from session_messaging.cli import main


def cli(*arguments: object, status: int = 0, typed: str | None = None) -> Result:
    result = CliRunner().invoke(main, [*map(str, arguments)], input=typed, catch_exceptions=False, color=True)
    assert result.exit_code == status, result.output
    return result


def logged(rig, *options: object) -> list[dict]:
    return [json.loads(line) for line in cli("log", "--home", rig.home, "--json", *options).stdout.splitlines()]


def bodies(rig, *options: object) -> list[str]:
    return [message["body"] for message in logged(rig, *options)]


@contextmanager
def running(*arguments: object) -> Iterator[subprocess.Popen[str]]:
    # Ctrl-C is ignored if the tests run as a background job.
    hear_ctrl_c = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    script = f"{hear_ctrl_c}; from session_messaging.cli import main; main()"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.terminate()
