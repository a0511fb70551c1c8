"""Cards: their tables, and the hooks that show them in addresses, listings and the composer."""

import json
from collections.abc import Sequence

from attrs import evolve, frozen

from session_messaging.api import (
    Json,
    Mention,
    Messaging,
    Refusal,
    Session,
    SessionId,
    Store,
    Transaction,
    fold,
    hookimpl,
    quote,
)

MAX_MENTIONS = 20

STEPS = [
    [
        """CREATE TABLE team_cards (
            session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, folded_alias TEXT UNIQUE,
            alias TEXT NOT NULL, role TEXT NOT NULL, owns TEXT NOT NULL, groups TEXT NOT NULL, words TEXT NOT NULL
        )""",
        """CREATE TABLE team_members (
            folded_group TEXT, session TEXT REFERENCES team_cards ON DELETE CASCADE, PRIMARY KEY (folded_group, session)
        ) WITHOUT ROWID""",
        "CREATE INDEX team_members_of ON team_members (session)",
    ],
    [
        # The replies whose recipient `session_reply` chose. See `replying.py`.
        """CREATE TABLE team_replies (
            message TEXT PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE, sender TEXT NOT NULL,
            at REAL NOT NULL, next_in_line TEXT, confirmed INTEGER NOT NULL
        )""",
        "CREATE INDEX team_replies_of ON team_replies (sender, confirmed, at)",
    ],
]


@frozen
class Card:
    alias: str = ""
    role: str = ""
    owns: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()

    @property
    def facts(self) -> dict[str, str]:
        """The parts that are set, as a model is shown them."""
        groups = " ".join(f"#{group}" for group in self.groups)
        parts = {"alias": self.alias and f"@{self.alias}", "role": self.role, "owns": ", ".join(self.owns)}
        return {name: fact for name, fact in (parts | {"groups": groups}).items() if fact}


class Cards:
    def __init__(self, store: Store, messaging: Messaging) -> None:
        self._store, self._messaging = store, messaging

    def of(self, sessions: Sequence[SessionId]) -> dict[SessionId, Card]:
        rows = self._store.all(
            "SELECT session, alias, role, owns, groups FROM json_each(?) CROSS JOIN team_cards ON session = value",
            (json.dumps(sessions),),
        )
        return {
            key: Card(alias, role, tuple(json.loads(owns)), tuple(json.loads(groups)))
            for key, alias, role, owns, groups in rows
        }

    def get(self, session: SessionId) -> Card:
        return self.of([session]).get(session, Card())

    def change(self, tx: Transaction, caller: Session, session: Session, parts: Json) -> Card:
        """Replace these parts of the card of `session`, and keep the rest."""
        before = self.get(session.id)
        card = evolve(before, **parts)
        if card.alias and fold(card.alias) != fold(before.alias):
            self._free(tx, caller, session, card.alias)
        self._save(tx, session.id, card)
        return card

    def members(self, caller: Session, group: str, limit: int) -> list[Session]:
        """The others in `group` whom `caller` may reach."""
        rows = self._store.all("SELECT session FROM team_members WHERE folded_group = ?", (fold(group),))
        return self._messaging.peers_among(caller, [key for (key,) in rows], limit)

    @hookimpl
    def find_alias(self, alias: str) -> SessionId | None:
        holder: SessionId | None = self._store.one("SELECT session FROM team_cards WHERE folded_alias = ?", (alias,))
        return holder

    @hookimpl
    def search_sessions(self, query: str) -> list[SessionId]:
        return [key for (key,) in self._store.all("SELECT session FROM team_cards WHERE instr(words, ?)", (query,))]

    @hookimpl
    def describe_sessions(self, sessions: Sequence[Session]) -> dict[SessionId, dict[str, str]]:
        return {key: card.facts for key, card in self.of([session.id for session in sessions]).items()}

    @hookimpl
    def mention_candidates(self, session: Session, query: str) -> list[Mention]:
        """The model gets the alias and the id. The id outlasts the alias, and neither looks like a file's `@path`."""
        sql = "SELECT session, instr(folded_alias, ?1) FROM team_cards WHERE instr(folded_alias, ?1)"
        positions: dict[SessionId, int] = dict(self._store.all(sql, (fold(query),)))

        def rank(peer: Session) -> tuple[bool, bool, float]:
            """First those whose alias begins with the query, then neighbours, then the most recently active."""
            return positions[peer.id] > 1, peer.place != session.place, -peer.active_at

        peers = sorted(self._messaging.peers_among(session, positions), key=rank)[:MAX_MENTIONS]
        cards = self.of([peer.id for peer in peers])
        return [_mention(peer, cards[peer.id]) for peer in peers]

    def _free(self, tx: Transaction, caller: Session, session: Session, alias: str) -> None:
        """Refuse an alias that already is somebody's address. An archived session gives its alias up."""
        holder = self._messaging.session(self.find_alias(fold(alias)) or "")
        if holder and not holder.archived:
            who = holder.label if self._messaging.may_reach(caller, holder.place) else "another session"
            raise Refusal("alias_taken", f"{quote(alias)} is the alias of {who}.", "Choose another.")
        if holder:
            self._save(tx, holder.id, evolve(self.get(holder.id), alias=""))
        try:
            self._messaging.resolve(session, alias)
        except Refusal as refusal:
            if refusal.code in ("not_found", "self", "archived"):
                return
        raise Refusal("alias_taken", f"{quote(alias)} is another session's title, or begins its id.", "Choose another.")

    def _save(self, tx: Transaction, session: SessionId, card: Card) -> None:
        tx.run("DELETE FROM team_cards WHERE session = ?", (session,))
        if card.facts:
            lists, words = (json.dumps(card.owns), json.dumps(card.groups)), "\n".join(map(fold, card.facts.values()))
            row = (session, fold(card.alias) or None, card.alias, card.role, *lists, words)
            tx.run("INSERT INTO team_cards VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        for group in card.groups:
            tx.run("INSERT INTO team_members VALUES (?, ?)", (fold(group), session))


def _mention(session: Session, card: Card) -> Mention:
    return Mention(
        card.alias, " · ".join(filter(None, (session.title, card.role))), f"{quote(card.alias)} ({session.id})"
    )
