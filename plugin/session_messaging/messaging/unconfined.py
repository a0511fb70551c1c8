"""`Host.run` for a host that has no sandbox."""

import asyncio
import os
import shutil
from asyncio.subprocess import PIPE
from pathlib import Path

from session_messaging.errors import Refusal
from session_messaging.ports import Command, Output


async def run_unconfined(command: Command) -> Output:
    """Run `command` with all the rights of this process."""
    name, *arguments = command.argv
    program = shutil.which(name)
    if not (program and Path(program).is_absolute()):  # One in the current folder could be an agent's.
        raise FileNotFoundError(name)
    env = {key: value for key, value in {**os.environ, **command.env}.items() if value is not None}
    try:
        process = await asyncio.create_subprocess_exec(
            program, *arguments, cwd=command.workspace, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
    except OSError as error:
        raise Refusal("cannot_run", f"{name} cannot be started ({error}).", "Tell the user.") from error
    try:
        stdout, stderr = await process.communicate(command.stdin.encode())
    finally:
        if process.returncode is None:
            process.kill()
        code = await process.wait()
    return Output(code, stdout.decode(errors="replace"), stderr.decode(errors="replace"))
