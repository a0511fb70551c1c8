"""What the host of each process cannot do. It is in the store, so that senders in other processes know it too."""

import json
from collections.abc import Mapping

from session_messaging.errors import Refusal
from session_messaging.hookspecs import hookimpl
from session_messaging.runtime import Context
from session_messaging.values import Admission, Session


class Capabilities:
    def __init__(self, context: Context) -> None:
        self._store, self._host, self._me = context.store, context.host.name, context.peers.id

    def record(self, lacking: Mapping[str, str]) -> None:
        """Inside `Store.write`: what this process's host lacks, each with a text that gives the cause and the cure.

        It outlasts the process, for `doctor`, until another of the same host starts.
        """
        ended = "process NOT IN (SELECT id FROM processes)"
        self._store.run(f"DELETE FROM host_checks WHERE host = ? AND {ended}", (self._host,))
        self._store.run("REPLACE INTO host_checks VALUES (?, ?, ?)", (self._me, self._host, json.dumps(lacking)))

    @hookimpl
    def admit_message(self, admission: Admission) -> None:
        """Mail that was accepted earlier waits for a host that works."""
        if admission.first and self._store.one("SELECT 1 FROM host_checks WHERE lacking != '{}'"):
            self._require(admission.sender, "deliver")
            self._require(admission.recipient, "deliver")
            if admission.recipient.owner is None and admission.recipient.opening is None:
                self._require(admission.recipient, "resume")

    def _require(self, session: Session, capability: str) -> None:
        """Refuse if it is lacking in every running process that could serve `session`."""
        rows = self._store.all(
            """SELECT lacking FROM host_checks JOIN processes ON processes.id = process
            WHERE host = ? AND process = coalesce(?, process)""",
            (session.host, session.owner),
        )
        causes = [json.loads(lacking).get(capability) for (lacking,) in rows]
        if causes and all(causes):
            raise Refusal("unsupported", causes[0])
