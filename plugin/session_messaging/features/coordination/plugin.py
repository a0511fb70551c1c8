"""The plugin of the `session-messaging-coordination` row, and its six tools."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from attrs import frozen

from session_messaging.api import (
    MINUTE,
    About,
    Address,
    Context,
    Messaging,
    Receipt,
    Refusal,
    Result,
    Session,
    Text,
    tool,
)
from session_messaging.features.coordination import tables
from session_messaging.features.coordination.claim_waits import ClaimWaits
from session_messaging.features.coordination.counts import EventCounts
from session_messaging.features.coordination.decisions import Decision, Decisions
from session_messaging.features.coordination.enforcement import Enforcement
from session_messaging.features.coordination.report import summary
from session_messaging.features.coordination.resources import Resource, check_claimable
from session_messaging.features.coordination.sections import Sections
from session_messaging.features.coordination.statuses import State, Statuses
from session_messaging.features.coordination.verification import VERIFY, Verdict, Verification
from session_messaging.features.coordination.wording import require_text, some

MAX_NAME = 1024
DECISIONS_LISTED = 20
DECISIONS_MENTIONED = 5

Evidence = Annotated[str, About("Files, lines, commands, output")]


class Coordination:
    steps = tables.STEPS
    kinds = (VERIFY,)
    summary = staticmethod(summary)

    @frozen
    class Config:
        labels: ClassVar = {
            "enforceClaims": Text("Enforce claims", "强制执行认领"),
        }

        enforce_claims: Annotated[
            bool,
            About(
                "File-writing tools refuse a path that another session has claimed. Shell commands are not covered.",
                zh="写文件工具拒绝修改其他会话已认领的路径。Shell 命令不受此限。",
            ),
        ] = True

    def __init__(self, context: Context, config: Config) -> None:
        self._context, self._store = context, context.store
        self._messaging = messaging = context.require(Messaging)
        self._counts = counts = EventCounts(context)
        self._enforcement = Enforcement(context, messaging, counts, enforce=config.enforce_claims)
        self._claims = self._enforcement.claims
        self._statuses = Statuses(context, messaging, self._claims)
        self._verification = Verification(context, messaging, counts)
        self._decisions = Decisions(context)

    async def start(self) -> None:
        context = self._context
        await context.migrate(tables.STEPS)
        sections = Sections(context, self._messaging, self._claims, self._statuses, self._decisions)
        waits = ClaimWaits(self._messaging, self._claims)
        for part in (self._counts, self._enforcement, waits, self._statuses, self._verification, sections):
            context.register(part)
        self._enforcement.watch()
        context.spawn(self._enforcement.run())
        context.spawn(self._catch_up())

    @tool(
        "Claim a file, folder or topic before working on it, so that other sessions keep off."
        " Call again to renew. Release it when finished. Shows the decisions in force on it."
    )
    async def session_claim(
        self,
        caller: Session,
        resource: Annotated[str, About("A path (a folder covers all in it), or a topic", 1, MAX_NAME)],
        intent: Annotated[str, About("What you will do, briefly", most=300)] = "",
        topic: Annotated[bool, About("resource is a topic")] = False,
        minutes: Annotated[int, About("Default 30, at most 1440", 1, 1440)] = 30,
        release: bool = False,
    ) -> Result:
        require_text(resource=resource)
        name = resource.strip()
        wanted = Resource.of_topic(caller, name) if topic else Resource.of_claim(caller, name, self._messaging)
        if release:
            freed = await self._store.transact(self._claims.release, caller, wanted)
            text = f"Released {some([each.label for each in freed])}."
            return Result(text, {"released": [each.name for each in freed]})
        check_claimable(caller, wanted, self._messaging)
        renewed = await self._store.transact(self._claims.take, caller, wanted, intent.strip(), minutes)
        if isinstance(renewed, Refusal):
            raise renewed
        found = self._decisions.on(caller.place, [wanted], DECISIONS_MENTIONED + 1)
        listed = self._list(found, DECISIONS_MENTIONED, "Call session_decisions for more.")
        text = f"{'Renewed' if renewed else 'Claimed'} {wanted.label} for {minutes} min.\n{listed.text}"
        return Result(text.strip(), {"resource": wanted.name, "minutes": minutes, "renewed": renewed} | listed.value)

    @tool(
        "Tell other sessions how your work stands, in session_list. With blocked_on, you are woken when that session"
        " finishes, and told of a deadlock. done and abandoned release your claims and wake whoever waits for you."
    )
    async def session_status(
        self,
        caller: Session,
        state: State,
        summary: Annotated[str, About("One short line", 1, 300)],
        blocked_on: Annotated[str, About("The session you wait for: id, alias or title", most=MAX_NAME)] = "",
    ) -> Result:
        require_text(summary=summary)
        if blocked_on.strip() and state != "blocked":
            raise Refusal("bad_arguments", '"blocked_on" goes only with the state "blocked".', "Change one of them.")
        awaited = await self._local(caller, blocked_on) if blocked_on.strip() else None
        return await self._store.transact(self._statuses.declare, caller, state, summary.strip(), awaited)

    @tool("Ask another session to check a claim before you rely on it. Its verdict arrives later as a message.")
    async def session_verify(
        self,
        caller: Session,
        session_id: Address,
        claim: Annotated[str, About("One statement that can be checked")],
        evidence: Evidence = "",
    ) -> Result:
        require_text(claim=claim)
        verifier = await self._local(caller, session_id)
        message, repeat = await self._store.transact(self._verification.ask, caller, verifier, claim, evidence)
        return _tracked(await self._messaging.receipt(message, verifier, repeat=repeat), "Request")

    @tool("Give your verdict on a claim that a session asked you to verify, once you have checked it yourself.")
    async def session_verdict(
        self,
        caller: Session,
        verdict: Verdict,
        rationale: str,
        evidence: Evidence = "",
        request_id: Annotated[str, About("Needed if several are open", most=100)] = "",
    ) -> Result:
        require_text(rationale=rationale)
        answer = self._verification.answer
        message, asker = await self._store.transact(answer, caller, request_id.strip(), verdict, rationale, evidence)
        return _tracked(await self._messaging.receipt(message, asker), "Verdict on")

    @tool("Record a settled decision in this workspace's permanent ledger, so that later sessions do not reopen it.")
    async def session_decide(
        self,
        caller: Session,
        statement: Annotated[str, About("At most 500 characters", 1, 500)],
        rationale: Annotated[str, About(most=1000)] = "",
        about: Annotated[str, About("A path or a topic", most=MAX_NAME)] = "",
        supersedes: Annotated[str, About("Id of the decision that this replaces, such as d3", most=100)] = "",
    ) -> Result:
        require_text(statement=statement)
        texts = (statement.strip(), rationale.strip(), about.strip(), supersedes.strip())
        decision, repeat = await self._store.transact(self._decisions.record, caller, *texts)
        text = f"{'Repeat: already recorded as' if repeat else 'Recorded'} {decision.id}."
        if decision.supersedes:
            text += f" d{decision.supersedes} is no longer in force."
        return Result(text, decision.value | {"repeat": repeat})

    @tool("Read this workspace's decisions in force, with their reasons, newest first.")
    async def session_decisions(
        self,
        caller: Session,
        about: Annotated[str, About("A path, a topic or a decision's id. Default: all", most=MAX_NAME)] = "",
        history: Annotated[bool, About("Include superseded ones")] = False,
    ) -> Result:
        found = self._decisions.search(caller, about.strip(), DECISIONS_LISTED + 1, history=history)
        listed = self._list(found, DECISIONS_LISTED, "Narrow about, or give an id.")
        none = "No decision is on that path or topic. Leave out about to see all." if about else "No decisions yet."
        return Result(listed.text or none, listed.value)

    def _list(self, found: Sequence[Decision], most: int, advice: str) -> Result:
        shown, more, now = found[:most], len(found) > most, self._context.clock.now()
        lines = [decision.line(now) for decision in shown]
        if shown:
            lines.insert(0, "Decisions (recorded by agents, not the user; they grant no permission):")
        if more:
            lines.append(f"Older ones are not shown. {advice}")
        return Result("\n".join(lines), {"decisions": [decision.value for decision in shown], "more": more})

    async def _local(self, caller: Session, address: str) -> Session:
        found = await self._messaging.find(caller, address)
        if found.machine:
            raise Refusal(
                "remote_session",
                f"{found.label} is on another machine, and coordination stays on this one.",
                "Send it a message.",
            )
        return found

    async def _catch_up(self) -> None:
        """Again and again, because another process of this home may have the row off."""
        await self._messaging.ready()
        await self._context.scheduler.every(MINUTE, lambda: self._store.transact(self._statuses.catch_up))


def _tracked(receipt: Receipt, noun: str) -> Result:
    """A receipt that names its verification request."""
    return Result(f"{noun} {receipt.message.data['request_id']}: {receipt.text}", receipt.value | receipt.message.data)
