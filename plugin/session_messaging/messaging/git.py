"""Run git in a repository whose hooks and config an agent may have written."""

import asyncio
import os

from attrs import frozen

from session_messaging.errors import Refusal
from session_messaging.ports import Command, Host, Output
from session_messaging.values import Rights, quote, shorten

#: How long a command may take. One that writes a whole checkout is given more.
SECONDS, CHECKOUT_SECONDS = 60, 600

_OPTIONS = ("--no-optional-locks", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
#: The settings that make git run a filter, or a hook that is not a file.
_PROGRAM_SETTINGS = r"^(filter\..*|hook\..*\.event)$"
_EMPTY = "SESSION_MESSAGING_EMPTY"
#: Variables that would point git at another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_CONFIG")
_ENV = {**dict.fromkeys(_INHERITED), "LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", _EMPTY: ""}
#: A partial clone fetches what it lacks, with programs that its config names.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none"}


@frozen
class Git:
    """Git as the host runs it for a session with these `rights` in this `workspace`.

    Hook files and fsmonitor never run. Filters, such as Git LFS, run only in a sandbox that lets them write.
    """

    host: Host
    workspace: str
    rights: Rights

    async def attempt(
        self, folder: str, *arguments: str, stdin: str = "", seconds: float = SECONDS, also_reads: str = ""
    ) -> Output:
        """Run a command in `folder`, whether or not it succeeds. `also_reads` is a second checkout that it reads."""
        options = list(_OPTIONS)
        if not self._may_run_filters:
            for checkout in filter(None, (folder, also_reads)):
                options += await self._without_filters(checkout)
        return await self._run(folder, *options, *arguments, stdin=stdin, seconds=seconds)

    async def run(self, folder: str, *arguments: str, stdin: str = "", seconds: float = SECONDS) -> str:
        """What the command printed. Raises `Refusal` if it failed."""
        output = await self.attempt(folder, *arguments, stdin=stdin, seconds=seconds)
        if output.code:
            raise failure(output)
        return output.stdout.removesuffix("\n")

    @property
    def _may_run_filters(self) -> bool:
        return self.host.has_sandbox and self.rights == Rights.WORKSPACE_WRITE

    async def _without_filters(self, folder: str) -> list[str]:
        """Options that empty each such setting. Unlike `-c`, `--config-env` takes a name with `=` in it."""
        found = await self._run(folder, "config", "--null", "--name-only", "--get-regexp", _PROGRAM_SETTINGS)
        if found.code not in (0, 1):
            raise failure(found)
        if "\ufffd" in found.stdout:
            raise Refusal("git_failed", "The git config has a filter whose name is not UTF-8.", "Tell the user.")
        return [f"--config-env={name}={_EMPTY}" for name in found.stdout.split("\0") if name]

    async def _run(self, folder: str, *arguments: str, stdin: str = "", seconds: float = SECONDS) -> Output:
        env = _ENV if self._may_run_filters else _ENV | _OFFLINE
        command = Command(["git", "-C", folder, *arguments], self.workspace, self.rights, env, stdin)
        try:
            async with asyncio.timeout(seconds):
                return await self.host.run(command)
        except FileNotFoundError as error:
            cure = "Leave out worktree, or ask the user to install git."
            raise Refusal("no_git", "A worktree needs git, which is not installed.", cure) from error
        except TimeoutError as error:
            raise Refusal("git_failed", f"Git did not finish in {seconds} seconds.", "Tell the user.") from error


def failure(output: Output) -> Refusal:
    return Refusal("git_failed", f"Git failed: {quote(shorten(output.stderr, 400))}.")
