"""Keep the directory true to what the bridge says of DSH's sessions."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from session_messaging.hosts.dsh.process import Process
from session_messaging.messaging import Messaging
from session_messaging.store import Transaction
from session_messaging.timing import Backoff
from session_messaging.values import Json, Rights, Session, SessionId

_SANDBOXES = {"read-only": Rights.READ_ONLY, "workspace-write": Rights.WORKSPACE_WRITE}


def fields_of(facts: Json) -> dict[str, Any]:
    """The `Session` fields that the bridge's facts settle. A fact that it could not learn is left out."""
    fields = {"workspace": facts["cwd"], "parent": facts.get("parent"), "subagent": facts["dependent"]}
    if "title" in facts:
        fields["title"] = facts["title"]
    if "directory" in facts:
        fields["cwd"] = facts["directory"]
    if "sandbox" in facts:  # No sandbox at all is as wide as rights get.
        wide = Rights.AUTO if facts.get("permission") == "auto" else Rights.FULL_ACCESS
        fields["rights"] = _SANDBOXES.get(facts["sandbox"], wide)
    if "blank" in facts:
        fields["blank"] = facts["blank"]
    return fields | {"active_at": facts["activeAt"] / 1000}


class Index:
    def __init__(self, process: Process) -> None:
        self._process, self._runtime, self._sessions = process, process.runtime, process.sessions
        self._backoff = Backoff()
        #: The latest facts of each session that this process has loaded.
        self.live: dict[SessionId, Json] = {}
        self._unsaved: dict[SessionId, Json] = {}
        self._archiving: dict[SessionId, bool] = {}
        self._archived: frozenset[SessionId] = frozenset()

    def changed(self, sessions: Sequence[Json]) -> None:
        for facts in sessions:
            self._unsaved[facts["id"]] = facts
            if facts.get("live"):
                self.live[facts["id"]] = facts
            else:
                self.live.pop(facts["id"], None)
        self._save_soon()

    def archived(self, ids: Collection[SessionId]) -> None:
        """Only changes count, because DSH processes do not see what the others have archived."""
        self._archiving |= {session: session in ids for session in self._archived ^ frozenset(ids)}
        self._archived = frozenset(ids)
        self._save_soon()

    async def save(self) -> None:
        """Return once the directory holds everything heard so far."""
        if self._unsaved or self._archiving:
            await self._runtime.store.transact(self._write)

    async def reconcile(self, listing: Json) -> None:
        """Take in DSH's whole list. Sessions that other processes have loaded are theirs to describe."""
        stored = {facts["id"]: facts for facts in listing["sessions"] or ()}
        known = {session.id: session for session in self._sessions.all()}
        if listing["archived"] is not None:
            self._adopt_archive(frozenset(listing["archived"]), known.values())
        unnamed = [key for key, facts in stored.items() if "title" not in facts and key not in known]
        for facts in await self._process.wire.call("titles", ids=unnamed) if unnamed else ():
            stored[facts["id"]] |= facts

        def write(tx: Transaction) -> None:
            for key, facts in stored.items():
                if key not in self.live and (key not in known or _differs(known[key], facts)):
                    self._note(tx, facts)
            if listing["sessions"] is not None:
                for key in known.keys() - stored.keys() - self.live.keys():
                    self._forget(tx, key, listing["at"] / 1000)

        await self._runtime.store.transact(write)
        self._unsaved |= self.live
        await self.save()

    def _adopt_archive(self, archived: frozenset[SessionId], known: Iterable[Session]) -> None:
        """DSH read its archive as it started, so what another process has changed since then stands."""
        sql = "SELECT session FROM dsh_archiving WHERE at > ?1 AND process != ?1"
        theirs = {key for (key,) in self._runtime.store.all(sql, (self._process.profile.started,))}
        stale = [each.id for each in known if each.archived != (each.id in archived) and each.id not in theirs]
        self._archived, self._archiving = archived, {key: key in archived for key in stale}

    def _forget(self, tx: Transaction, key: SessionId, listed_at: float) -> None:
        """Unless it has yet to be created, or appeared while DSH was scanning its disk."""
        session = self._sessions.get(key)
        if session and not session.owner and session.origin.opening is None and session.active_at < listed_at:
            self._sessions.forget(tx, session)
            tx.run("DELETE FROM dsh_logs WHERE session = ?", (key,))

    def _save_soon(self) -> None:
        if self._runtime.find(Messaging):
            self._runtime.store.transact(self._write).add_done_callback(self._saved)

    def _saved(self, write: asyncio.Future[None]) -> None:
        if not write.cancelled() and write.exception():
            asyncio.get_running_loop().call_later(self._backoff.seconds, self._save_soon)
            self._backoff.grow()
        else:
            self._backoff.reset()

    def _write(self, tx: Transaction) -> None:
        for facts in self._unsaved.values():
            self._note(tx, facts)
        for key, archived in self._archiving.items():
            if session := self._sessions.get(key):
                self._sessions.update(tx, session, archived=archived)
                change = (key, self._runtime.clock.now(), self._process.profile.started)
                tx.run("REPLACE INTO dsh_archiving VALUES (?, ?, ?)", change)
        tx.after_commit(self._unsaved.clear)
        tx.after_commit(self._archiving.clear)

    def _note(self, tx: Transaction, facts: Json) -> None:
        me = self._runtime.peers.id
        known, fields = self._sessions.get(facts["id"]), fields_of(facts)
        if facts.get("live"):
            status = "waiting" if facts["questions"] else facts["status"]
            fields |= {"owner": me, "status": status, "question": "\n".join(facts["questions"])}
        elif known and known.owner not in (None, me):
            return
        else:
            fields |= {"owner": None, "status": "stored"}
        if not known:
            fields = {"blank": not facts.get("title"), "archived": facts["id"] in self._archived} | fields
        else:
            fields["blank"] = known.blank and fields.get("blank", True)
            if known.origin.opening is not None and known.title:  # Half made, it has yet to be given these.
                fields |= {"title": known.title, "rights": known.rights, "cwd": known.cwd}
        self._sessions.note(tx, facts["id"], **fields)


def _differs(session: Session, facts: Json) -> bool:
    fields = fields_of(facts)
    return fields.pop("active_at") > session.active_at or any(session.fact(key) != fields[key] for key in fields)
