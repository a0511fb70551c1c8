"""The page's queries on the history of messages. Only a search reads more as the history grows.

A session's messages are those to it and from it. A notice is not from the session that it is about.
"""

from session_messaging.messaging.mapping import MESSAGES
from session_messaging.sidebar import PAGE_SIZE, Selection
from session_messaging.store import Store
from session_messaging.values import Message, MessageId, SessionId, shorten

_START = 80
_TO, _FROM = "recipient = :session", "sender = :session AND kind != 'notice'"
_UNSETTLED = "messages INDEXED BY messages_unread WHERE settled IS NULL"
_FAILED = "messages INDEXED BY messages_failed WHERE state = 'failed'"
_SEARCHED = ("body", *(f"json_extract(data, '$.{path}')" for path in ("person_edit", "shown.en", "shown.zh")))


class Browsing:
    def __init__(self, store: Store) -> None:
        self._store = store

    def counts(self, session: SessionId | None) -> dict[str, int]:
        """How many messages are in each state. Those that were withdrawn are counted apart from those that failed."""
        totals = dict(self._store.all("SELECT sort, messages FROM message_totals WHERE session = ?", (session or "",)))
        sql = f"SELECT state, count(*) FROM {_UNSETTLED} AND {_concerning(session)} GROUP BY state"
        unsettled = dict(self._store.all(sql, {"session": session}))
        read = totals.pop("other", 0) - sum(unsettled.values())
        return totals | unsettled | {"read": read}

    def page(self, session: SessionId | None, selection: Selection) -> tuple[list[Message], int]:
        """Newest first, and the start of the next page. New messages do not move the pages that follow the first."""
        matches, values = selection.condition(*_SEARCHED)
        wanted = f"{matches} AND seq <= :start AND :state IN ('', iif(code = 'withdrawn', code, state))"
        values |= {"start": selection.start or 2**62, "state": selection.filter}
        if selection.filter in ("", "read"):
            numbers = self._latest(session, wanted, values, PAGE_SIZE + 1)
        else:
            among = _FAILED if selection.filter in ("failed", "withdrawn") else _UNSETTLED
            sql = f"SELECT seq FROM {among} AND {_concerning(session)} AND {wanted} ORDER BY seq DESC LIMIT :most"
            numbers = [seq for (seq,) in self._store.all(sql, values | {"session": session, "most": PAGE_SIZE + 1})]
        clause = "WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq DESC"
        messages = MESSAGES.select(self._store, clause, (str(numbers[:PAGE_SIZE]),))
        return messages, numbers[PAGE_SIZE] if len(numbers) > PAGE_SIZE else 0

    def latest_pairs(self, session: SessionId | None, most: int) -> list[tuple[SessionId, SessionId]]:
        """The sender and the recipient of each of the latest messages, leaving out notices."""
        numbers = self._latest(session, "1", {}, most)
        sql = "SELECT sender, recipient FROM json_each(?) CROSS JOIN messages ON seq = value WHERE kind != 'notice'"
        return self._store.all(sql, (str(numbers),))

    def start_of(self, message: MessageId) -> str:
        """On one line. Empty if it is no longer kept."""
        sql = "SELECT substr(body, 1, ?) FROM messages WHERE id = ? AND kind != 'notice'"
        return shorten(" ".join((self._store.one(sql, (2 * _START, message)) or "").split()), _START)

    def _latest(self, session: SessionId | None, wanted: str, values: dict[str, object], most: int) -> list[int]:
        """A session's two sides are read apart, so that each follows an index."""
        numbers: set[int] = set()
        for side in (_TO, _FROM) if session else ("1",):
            sql = f"SELECT seq FROM messages WHERE {side} AND {wanted} ORDER BY seq DESC LIMIT :most"
            numbers.update(seq for (seq,) in self._store.all(sql, values | {"session": session, "most": most}))
        return sorted(numbers, reverse=True)[:most]


def _concerning(session: SessionId | None) -> str:
    return f"({_TO} OR {_FROM})" if session else "1"
