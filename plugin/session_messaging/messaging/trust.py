"""Rights include place: whether a message could have files written where its sender may not write them."""

import os

from attrs import frozen

from session_messaging.messaging.config import ALL_WORKSPACES, Config
from session_messaging.messaging.places import canonical, contains
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Admission, Rights


@frozen
class TrustedPair:
    """A person's standing yes to messages between two workspaces."""

    id: int
    first: str
    second: str
    at: float


class Trust:
    def __init__(self, context: Context, config: Config) -> None:
        self._store, self._clock = context.store, context.clock
        self._everywhere = ALL_WORKSPACES in config.trusted_workspaces
        folders = [folder for folder in config.trusted_workspaces if folder != ALL_WORKSPACES]
        self._folders = [canonical(os.path.expanduser(folder)) for folder in folders]  # noqa: PTH111

    def widens_place(self, admission: Admission) -> bool:
        """The recipient may write in a folder that the sender may not, and no person has said that this is fine."""
        sender, recipient = admission.sender, admission.recipient
        if self._everywhere or sender.place == recipient.place:
            return False
        if sender.machine or recipient.machine:  # The `trust` of that machine's row decides, through rights.
            return False
        if recipient.rights == Rights.READ_ONLY or admission.message.sender_rights >= Rights.AUTO:
            return False
        # Resolved afresh, because the sender could have put a link in place of a folder inside its own workspace.
        place = canonical(recipient.workspace)
        return not contains(sender.place, place) and not self._trusts(sender.place, place)

    def grant(self, tx: Transaction, first: str, second: str) -> None:
        """Only on a person's word."""
        sql = "INSERT OR IGNORE INTO trusted_pairs VALUES (NULL, ?, ?, ?)"
        tx.run(sql, (*sorted((first, second)), self._clock.now()))

    def revoke(self, tx: Transaction, pair: str) -> bool:
        """Says whether it was still in force."""
        return bool(tx.run("DELETE FROM trusted_pairs WHERE id = ? RETURNING 1", (pair,)))

    def pairs(self, place: str | None) -> list[TrustedPair]:
        """Those that `place` is in, or all of them, newest first."""
        sql = "SELECT * FROM trusted_pairs WHERE ?1 IS NULL OR ?1 IN (first, second) ORDER BY id DESC"
        rows = self._store.all(sql, (place,))
        return [TrustedPair(*row) for row in rows]

    def _trusts(self, first: str, second: str) -> bool:
        if self._is_listed(first) and self._is_listed(second):
            return True
        return bool(
            self._store.one("SELECT 1 FROM trusted_pairs WHERE first = ? AND second = ?", sorted((first, second)))
        )

    def _is_listed(self, place: str) -> bool:
        return any(contains(folder, place) for folder in self._folders)
