"""The plugin of the team row: its setting and its four tools."""

from typing import Annotated, ClassVar

from attrs import asdict, frozen

from session_messaging.api import (
    MAX_ADDRESS,
    About,
    Capability,
    Context,
    Delivery,
    Messaging,
    Refusal,
    Result,
    Session,
    Text,
    fold,
    quote,
    tool,
)
from session_messaging.features.team.broadcast import BROADCAST, Broadcast
from session_messaging.features.team.cards import STEPS, Cards
from session_messaging.features.team.closing import Closing
from session_messaging.features.team.names import alias_of, group_of
from session_messaging.features.team.replying import Replying

MAX_FANOUT = 100
#: A card is part of every listing, so it stays short.
MAX_ITEMS = 10
_Short = Annotated[str, About(most=120)]
_Plain = Annotated[str, About(most=MAX_ADDRESS)]


class Team:
    steps = STEPS
    kinds = (BROADCAST,)

    @frozen
    class Config:
        labels: ClassVar = {
            "maxFanout": Text("Largest broadcast", "群发上限"),
        }

        max_fanout: Annotated[
            int, About("Sessions that one broadcast may reach.", 1, MAX_FANOUT, "一次群发最多送达的会话数。")
        ] = 8

    def __init__(self, context: Context, config: Config) -> None:
        self._context = context
        self._messaging = messaging = context.require(Messaging)
        self._cards = Cards(context.store, messaging)
        self._broadcast = Broadcast(messaging, self._cards, config.max_fanout)
        self._closing = Closing(context, messaging)
        self._replying = Replying(context, messaging)

    async def start(self) -> None:
        await self._context.migrate(STEPS)
        self._context.register(self._cards)
        self._context.register(self._replying)
        self._context.register(self._closing)

    @tool("Set your card, which session_list shows to others. Parts left out are kept; empty ones are cleared.")
    async def session_card(
        self,
        caller: Session,
        alias: Annotated[str | None, About("One unique word, usable as your address", most=120)] = None,
        role: _Short | None = None,
        owns: Annotated[list[_Short] | None, About("Paths or topics", most=MAX_ITEMS)] = None,
        groups: Annotated[list[_Short] | None, About("For broadcasts to #group", most=MAX_ITEMS)] = None,
        session_id: Annotated[str, About("A session you opened. Default: you", most=MAX_ADDRESS)] = "",
    ) -> Result:
        session = await self._card_owner(caller, session_id)
        parts: dict[str, object] = {}
        if alias is not None:
            parts["alias"] = alias.strip() and alias_of(alias)
        if role is not None:
            parts["role"] = " ".join(role.split())
        if owns is not None:
            parts["owns"] = tuple(dict.fromkeys(" ".join(each.split()) for each in owns if each.strip()))
        if groups is not None:
            parts["groups"] = tuple({fold(name): name for name in map(group_of, filter(str.strip, groups))}.values())
        card = await self._context.store.transact(self._cards.change, caller, session, parts)
        shown = " | ".join(f"{name}: {quote(fact)}" for name, fact in card.facts.items())
        lists = {"owns": list(card.owns), "groups": list(card.groups)}
        return Result(f"Card of {session.label}: {shown or 'empty'}", {"session_id": session.id} | asdict(card) | lists)

    @tool("Send one message to several sessions. Returns an outcome for each.")
    async def session_broadcast(
        self,
        caller: Session,
        to: Annotated[list[_Plain], About("Ids, aliases, titles or #groups", 1, MAX_FANOUT)],
        message: str,
        delivery: Annotated[Delivery, About("As in session_send_message")] = "steer",
    ) -> Result:
        return await self._broadcast.send(caller, to, message, delivery)

    @tool("Reply to the latest message from a session that you have not answered.")
    async def session_reply(
        self,
        caller: Session,
        message: str,
        message_id: Annotated[str, About("To answer another message", most=MAX_ADDRESS)] = "",
    ) -> Result:
        if message_id:
            return await self._replying.to_message(caller, message, message_id.strip())
        return await self._replying.to_latest(caller, message)

    @tool(
        "Archive a session, or unregister an empty workspace; give one. No work is deleted."
        " The user is asked, unless it is an idle session that you opened."
    )
    async def session_close(
        self,
        caller: Session,
        session_id: _Plain = "",
        workspace: Annotated[str, About("Absolute path", most=4096)] = "",
    ) -> Result:
        if bool(session_id) == bool(workspace):
            raise Refusal("bad_arguments", "Give either session_id or workspace, and call session_close again.")
        self._context.host.require(Capability.STOP)
        if session_id:
            return await self._closing.session(caller, session_id)
        return await self._closing.workspace(caller, workspace)

    async def _card_owner(self, caller: Session, address: str) -> Session:
        try:
            session = await self._messaging.find(caller, address) if address else caller
        except Refusal as refusal:
            if refusal.code == "self":
                return caller
            raise
        if caller.id not in (session.id, session.origin.creator):
            raise Refusal("not_yours", f"You did not open {session.label}.", "Ask it to set its own card.")
        return session
