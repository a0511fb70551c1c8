"""The child in a private environment: it fetches what a row needs while the other rows keep running."""

import asyncio
import json
import sys
from collections.abc import Generator
from functools import partial
from pathlib import Path
from subprocess import PIPE
from typing import Any, Protocol

from session_messaging.errors import NotReady, Refusal
from session_messaging.hosts.dsh.__main__ import main
from session_messaging.hosts.dsh.service import Service
from session_messaging.hosts.dsh.wire import Wire
from session_messaging.hosts.dsh.wording import WORDING
from session_messaging.markers import PROJECT, hookimpl
from session_messaging.runtime import MAIN_ROW, Row

RETRY_SECONDS = 60


class Environment(Protocol):
    """What `environment.py` hands over. That script starts this module, so it is not imported here."""

    script: str
    root: Path
    plugins_file: Path
    project: Any
    core_part: str
    plugins_part: str

    def use(self, part: str) -> bool: ...


class PrivateService(Service):
    def __init__(self, environment: Environment, wire: Wire, home: Path) -> None:
        super().__init__(wire, home)
        self._environment = environment
        rows, extras = environment.project["entry-points"][PROJECT], environment.project["optional-dependencies"]
        #: A row of ours needs the extra that it is named after.
        self._extras = {row: extra for extra in extras if (row := f"{MAIN_ROW}-{extra}") in rows}
        #: The parts that are wanted and not built, each with its task and what its rows say meanwhile.
        self._fetching: dict[str, asyncio.Task[None]] = {}
        self._causes: dict[str, Refusal] = {}
        self._runtime.hooks.register(self, "private-environment")

    @hookimpl(wrapper=True)
    def load_config(self) -> Generator[None, list[Row], list[Row]]:
        core, plugins = self._environment.core_part, self._environment.plugins_part
        others = [plugins] if self._environment.plugins_file.exists() else []
        missing = {part for part in (*self._extras.values(), *others) if not self._environment.use(part)}
        rows = yield
        needs = {row.id: self._extras.get(row.id, core if row.plugin else plugins) for row in rows}
        wanted = missing.intersection(needs.values())
        for part in self._fetching.keys() - wanted:
            self._fetching.pop(part).cancel()
        for part in wanted - self._fetching.keys():
            self._causes[part] = _cause({"say": "building"})
            self._fetching[part] = asyncio.create_task(self._fetch(part))
        return [self._waiting(row, part) if (part := needs[row.id]) in wanted else row for row in rows]

    def _waiting(self, row: Row, part: str) -> Row:
        return Row(row.id, row.plugin, fault=self._causes[part])

    async def _fetch(self, part: str) -> None:
        """Until `load_config` cancels it. Applying remounts every row, so the same failure is not applied twice."""
        while True:
            outcome = await self._build(part)
            if "python" in outcome:
                await asyncio.shield(self._apply())
            elif (cause := _cause(outcome)).text != self._causes[part].text:
                self._causes[part] = cause
                await asyncio.shield(self._apply())
            await self._runtime.clock.sleep(RETRY_SECONDS)

    async def _build(self, part: str) -> dict[str, str]:
        command = ["-I", "-S", self._environment.script, "build", str(self._environment.root), part]
        builder = await asyncio.create_subprocess_exec(sys.executable, *command, stdin=PIPE, stdout=PIPE)
        assert builder.stdin and builder.stdout
        try:
            said = (await builder.stdout.read()).splitlines()
        finally:
            builder.stdin.close()
        return json.loads(said[-1]) if said else {"say": "building"}


def _cause(said: dict[str, str]) -> Refusal:
    cause = WORDING["row_waits"].format(cause=WORDING[said["say"]].format(**said))
    sort = NotReady if said["say"] == "building" else Refusal
    return sort("packages_missing", cause.en, zh=cause.zh)


def serve(home: Path, environment: Environment) -> None:
    main(home, partial(PrivateService, environment))
