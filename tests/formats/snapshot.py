"""Save a DSH home, its NATS peer and its HAPI hub as text, and restore them in another folder at another time."""

import json
import re
import socket
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from session_messaging import patch_path

PLAIN_LOGS = Path(__file__).with_name("plain_logs.yml")
#: What DSH is started with.
PATCHES = [PLAIN_LOGS, patch_path()]
STORE = "session-messaging/messages.db"
#: A restored home was killed this long ago. `purge` spares the last 10 minutes.
AGE_SECONDS = 15 * 60

_WORKSPACES = "storages/workspace.json"
_LOG = "session.v4.jsonl"
_HUB_STORE = "hub/hapi.db"
#: The whole seconds of a time, which may go on with milliseconds or a fraction.
_SECONDS = re.compile(r"(?<![\w.-])\d{10}(?=(\d{3})?\b)")
_DSH_PROMPTS = ("system-prompt", "runtime-context", "time-context")


def save(root, hub_address, snapshot):
    """`root` holds the folders `home`, `peer` and `hub`, and nothing runs in them."""
    now, home = int(time.time()), root / "home"
    texts = {
        "home.sql": _dump(home / STORE),
        "peer.sql": _dump(root / "peer" / STORE),
        "hub.sql": _dump_hub(root / "hub" / _HUB_STORE),
        "workspace.json": (home / _WORKSPACES).read_text(encoding="utf-8"),
    }
    for log in home.glob(f"sessions/*/*/{_LOG}"):
        texts[f"logs/{log.parent.name}.jsonl"] = _shorten_log(log)

    def relative(found):
        offset = int(found[0]) - now
        return f"<time{offset:+}>" if abs(offset) < 7 * 24 * 3600 else found[0]

    (snapshot / "logs").mkdir(parents=True)
    for name, text in texts.items():
        text = text.replace(str(root), "<root>").replace(hub_address, "<hub>")
        text = text.replace(f"'within {root.parent}/'", "'within <parent>/'")
        text = re.sub(r"nats://[\d.:]+", "<nats>", text)
        text = text.replace(f"{socket.gethostname()} (session-messaging)", "<host> (session-messaging)")
        text = re.sub(r"'[^']*/([^/']+\.sock)'", r"'<root>/\1'", text)
        text = text.replace(f"({now // 3600},", "(<hour>,")
        (snapshot / name).write_text(_SECONDS.sub(relative, text), encoding="utf-8")


def restore(snapshot, root, nats_url, hub):
    """Fill the folders `home` and `peer` of `root`, and the tables of a `RealHub` that has run and is now down."""
    killed, home = int(time.time()) - AGE_SECONDS, root / "home"
    values = {"root": root, "parent": root.parent, "hour": killed // 3600}
    values |= {"nats": nats_url, "hub": f"127.0.0.1:{hub.port}", "host": "home"}

    def read(name):
        text = (snapshot / name).read_text(encoding="utf-8")
        text = re.sub(r"<time([+-]\d+)>", lambda found: str(killed + int(found[1])), text)
        return re.sub(f"<({'|'.join(values)})>", lambda found: str(values[found[1]]), text)

    _load(home / STORE, read("home.sql"))
    _load(root / "peer" / STORE, read("peer.sql"))
    _load(hub.home / _HUB_STORE, read("hub.sql"))
    _write(home / _WORKSPACES, read("workspace.json"))
    for log in snapshot.glob("logs/*.jsonl"):
        text = read(log.relative_to(snapshot))
        header = json.loads(text.partition("\n")[0])
        _write(home / "sessions" / _project_folder(header["cwd"]) / header["id"] / _LOG, text)
    for workspace in ("home/work/main", "home/work/new", "peer/work/main"):
        (root / workspace).mkdir(parents=True)


def _dump(path):
    """Indexes and triggers come after the rows, so that no trigger fires. `iterdump` would garble times and letters."""
    with closing(sqlite3.connect(path)) as store:
        schema = store.execute("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
        virtual = [name for _, name, sql in schema if sql.startswith("CREATE VIRTUAL TABLE")]
        made_by_sqlite = ("sqlite_sequence", *(f"{name}_" for name in virtual))
        lines = []
        for kind, name, sql in schema:
            if name in virtual:
                lines += [f"{sql};", *_inserts(store, name, "rowid")]
            elif kind == "table" and not name.startswith(made_by_sqlite):
                lines += [f"{sql};", *_inserts(store, name)]
        if any(name == "sqlite_sequence" for _, name, _ in schema):
            lines += ["DELETE FROM sqlite_sequence;", *_inserts(store, "sqlite_sequence")]
        lines += [f"{sql};" for kind, _, sql in schema if kind != "table"]
    return "".join(f"{line}\n" for line in lines)


def _dump_hub(path):
    """Only rows: the hub makes its own tables."""
    with closing(sqlite3.connect(path)) as store:
        return "".join(f"{line}\n" for table in ("sessions", "messages") for line in _inserts(store, table))


def _inserts(store, table, *hidden):
    declared = [name for (name,) in store.execute("SELECT name FROM pragma_table_info(?)", (table,))]
    columns = ", ".join([*hidden, *declared])
    into = f"{table} ({columns})" if hidden else table
    rows = store.execute(f"SELECT {columns} FROM {table}")
    return [f"INSERT INTO {into} VALUES ({', '.join(map(_literal, row))});" for row in rows]


def _literal(value):
    match value:
        case None:
            return "NULL"
        case str():
            return "'" + value.replace("'", "''") + "'"
        case bytes() if value.startswith(b"{"):
            return f"CAST({_literal(value.decode())} AS BLOB)"
        case bytes():
            return f"X'{value.hex()}'"
    return repr(value)


def _shorten_log(path):
    """Keep every event, because the store refers to them by number. Drop DSH's prompts, tool lists and chunks."""
    events = [json.loads(line) for line in path.read_bytes().splitlines()]
    # DSH checks that a tool which was added mid-conversation is in the list.
    changes = [event["data"]["message"] for event in events if event["type"] == "developer/message"]
    changed_tools = {block.get("toolName") for change in changes for block in change["content"]}
    for event in events[1:]:
        data = event["data"]
        message = data.get("message", data)
        if event["type"] == "request/header":
            tools = data["header"].pop("tools")
            if kept := [tool for tool in tools if tool["name"] in changed_tools]:
                data["header"]["tools"] = kept
        elif event["type"] == "assistant/message":
            data["stream"] = []
        elif event["type"] in ("system/message", "user/message") and message["source"]["kind"] in _DSH_PROMPTS:
            message["content"] = [{"type": "text", "text": "…"}]
            if "sections" in message["source"]:
                message["source"]["sections"] = []
    return "".join(json.dumps(event, ensure_ascii=False, separators=(",", ":")) + "\n" for event in events)


def _project_folder(workspace):
    """The folder in which DSH keeps a workspace's logs."""
    dashed = re.sub(r"[/\\:]+", "-", workspace).lstrip("-")
    escaped = re.sub(r"[^A-Za-z0-9._-]", lambda found: f"~{ord(found[0]):04X}", dashed)
    return f"--{escaped[:251]}--"


def _load(path, script):
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as store:
        store.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {script} COMMIT;")


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
