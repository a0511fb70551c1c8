"""What `doctor` looks at, apart from the child: DSH, the rows, and the store."""

import asyncio
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import yaml

from session_messaging.commands import check_versions
from session_messaging.config.rows import load_config
from session_messaging.errors import Problem
from session_messaging.hosts.dsh.bundle import ASSETS
from session_messaging.messaging.message_log import count_states, recorded_faults
from session_messaging.runtime import MAIN_ROW, Row
from session_messaging.store import FOLDER
from session_messaging.store.database import FILE, LOCK_SECONDS
from session_messaging.store.faults import explain
from session_messaging.values import Finding

SECONDS = 30
RELEASES_RUN = ("0.2.1-rc.2",)
RELEASES_IMITATED = ((0, 2, 2), (0, 2, 3))


def check_dsh(home: Path, profile: str) -> Finding:
    needed = json.loads((ASSETS / "package.json").read_bytes())["engines"]["dsh"]
    least, beyond = _versions(needed)
    if profile == "desktop":
        return Finding(True, f"DSH: not checked, as Desktop has its own. It must be {needed}.")
    cure = f'Install a DSH that is {needed}, such as the one in this package\'s "dsh" extra, and put it on PATH.'
    if not (dsh := shutil.which("dsh") or shutil.which("dsh", path=sysconfig.get_path("scripts"))):
        return Finding(False, "There is no dsh command.", cure)
    try:
        env = os.environ | {"DSH_HOME": str(home)}
        said = subprocess.run([dsh, "--version"], env=env, capture_output=True, timeout=SECONDS, check=True).stdout
    except (OSError, subprocess.SubprocessError) as error:
        return Finding(False, f"DSH does not run: {error}", cure)
    version = said.decode(errors="replace").strip()[:100]
    found = next(iter(_versions(version)), None)
    if found is None or not least <= found < beyond:
        return Finding(False, f"DSH {version} ({dsh}) is not supported.", cure)
    if version in RELEASES_RUN:
        return Finding(True, f"DSH {version} ({dsh}) is a release that the tests were run on.")
    standing = "was only imitated in the tests, never run" if found in RELEASES_IMITATED else "is unknown to the tests"
    return Finding(True, f"DSH {version} ({dsh}) {standing}. The plugin checks what it needs whenever DSH starts.")


def _versions(text: str) -> list[tuple[int, ...]]:
    return [tuple(map(int, found)) for found in re.findall(r"(\d+)\.(\d+)\.(\d+)", text)]


def check_rows(layers: Sequence[Path], *, other_plugins: bool) -> Iterator[Finding]:
    """`other_plugins` says that the child's Python may have plugins that this one lacks."""
    if not (rows := load_config(layers)):
        yield Finding(False, f"The row {MAIN_ROW} is off.", "Switch it on under Plugins, or remove its `disabled`.")
    for empty in (file for file in layers if yaml.compose(file.read_bytes(), yaml.BaseLoader) is None):
        yield Finding(False, f"DSH does not start with an empty patch file, as {empty} is.", "Write [] in it.")
    for row in rows:
        if row.fault and "!!js" in row.fault.text:
            yield Finding(True, f"The row {row.id} is not checked: only DSH can evaluate its !!js.")
        elif row.plugin is None and other_plugins:
            yield Finding(True, f"The row {row.id} is not checked: this command's Python lacks its plugin.")
        elif row.fault:
            yield Finding.of(row.fault)
        else:
            yield Finding(True, f"The row {row.id} is on, and its config is valid.")
            yield from _diagnose(row)


def _diagnose(row: Row) -> list[Finding]:
    if not (diagnose := getattr(row.plugin, "diagnose", None)):
        return []
    try:
        return list(asyncio.run(asyncio.wait_for(diagnose(row.config), SECONDS)))
    except Problem as problem:
        return [Finding.of(problem)]
    except Exception as error:
        return [Finding(False, f"The check of {row.id} failed: {error!r}.", "Check its config, or switch the row off.")]


def check_store(home: Path) -> Iterator[Finding]:
    path = home / FOLDER / FILE
    if not path.exists():
        yield Finding(True, f"There is no message store in {home} yet. DSH makes it when it first starts the plugin.")
        return
    if os.name == "posix" and path.parent.stat().st_mode & 0o077:
        yield Finding(False, f"Other users can enter {path.parent}.", "Run chmod 700 on it.")
    try:
        with closing(_connect(path, "ro")) as store:
            if (damage := store.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                error = sqlite3.DatabaseError(damage)
                error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
                raise error
            counts, lacking = {}, recorded_faults(store)
            if store.execute("SELECT 1 FROM sqlite_master WHERE name = 'messages'").fetchone():
                check_versions(path, store.execute("SELECT owner, version FROM versions").fetchall())
                counts = count_states(store)
            with closing(_connect(path, "rw")) as writer:  # Not the last to close, so it does not checkpoint.
                writer.execute("BEGIN IMMEDIATE")
    except sqlite3.Error as error:
        fault = explain(error, path)
        yield Finding.of(fault if isinstance(fault, Problem) else Problem("store_corrupt", f"{path}: {error}."))
    else:
        held = ", ".join(f"{count} {state}" for state, count in counts.items()) or "none"
        yield Finding(True, f"The message store {path} is sound. Messages: {held}.")
        for cause, cure in lacking:
            yield Finding(False, f"When DSH last ran the plugin: {cause}", cure)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, timeout=LOCK_SECONDS, isolation_level=None)
