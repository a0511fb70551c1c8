"""What each process found broken in its host. It is in the store, so that senders in other processes know it."""

import json
from collections.abc import Mapping

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Admission, Session


class HostChecks:
    def __init__(self, context: Context) -> None:
        self._store, self._host, self._me = context.store, context.host.name, context.peers.id

    def record(self, tx: Transaction, lacking: Mapping[str, Refusal]) -> None:
        """What this process's host lacks, by the name of each ability.

        It outlasts the process, for `doctor`, until another of the same host starts.
        """
        recorded = {name: (refusal.cause, refusal.cure) for name, refusal in lacking.items()}
        ended = "process NOT IN (SELECT id FROM processes)"
        tx.run(f"DELETE FROM host_checks WHERE host = ? AND {ended}", (self._host,))
        tx.run("REPLACE INTO host_checks VALUES (?, ?, ?)", (self._me, self._host, json.dumps(recorded)))

    @hookimpl
    def admit_message(self, admission: Admission) -> None:
        """Mail that was accepted earlier waits for a host that works."""
        if admission.first and self._store.one("SELECT 1 FROM host_checks WHERE lacking != '{}'"):
            self._require(admission.sender, "deliver")
            self._require(admission.recipient, "deliver")
            if admission.recipient.owner is None and admission.recipient.origin.opening is None:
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
            raise Refusal("unsupported", *causes[0])
