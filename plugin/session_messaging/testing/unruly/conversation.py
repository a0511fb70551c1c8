"""One session's side of the talk: follow the plans, with the bad habits between their steps."""

import re
from collections.abc import Generator, Sequence
from typing import Any

from attrs import define, evolve

from session_messaging.testing.model import Call, Step
from session_messaging.testing.reading import Mail, Peer, mail_in, without_mail
from session_messaging.testing.unruly.garbling import written
from session_messaging.testing.unruly.habits import Choices, Habit
from session_messaging.testing.unruly.plans import Plan, Steps, Wait

THANKS = "Thank you very much!"
EARLY_THANKS = "Thanks, I am on it."
NUDGE = "Is there any news?"
WAITING = "I am waiting for an answer."
SENT = "I have sent my answer."
NOTED = "Noted, with pleasure."
_SMALL_TALK = (THANKS, EARLY_THANKS, NUDGE, WAITING, SENT, NOTED)
_REPORT = "session_report"
_WORDS_STAY = "your last words stay here"

#: Yields each call, and gets its result.
Calls = Generator[Call, str, None]


@define(eq=False)
class _Work:
    """A plan that has begun. With no `request`, a person asked for it."""

    steps: Steps | str
    choices: Choices
    request: Mail | None
    steps_taken: int = 0
    awaited: Peer | None = None
    #: What came of its last step.
    outcome: Any = None

    def next_step(self) -> Call | Wait | str:
        """Or its conclusion."""
        if isinstance(self.steps, str):
            return self.steps
        try:
            return self.steps.send(self.outcome)
        except StopIteration as end:
            return str(end.value)


class Conversation:
    """It holds only what the session has read and said."""

    def __init__(self, plans: Sequence[Plan], choices: Choices) -> None:
        self._plans, self._choices = plans, choices
        self._tools: list[str] = []
        self._notes: list[str] = []
        self._works: list[_Work] = []
        self._unread: list[Mail] = []
        #: What it has read that a plan may yet wait for.
        self._answers: list[Mail] = []
        self._thanked: set[str] = set()
        #: The sessions that, as a receipt has said, its plain words will not reach.
        self._told_to_write: set[str] = set()
        #: The work last finished for each session, with its conclusion.
        self._finished: dict[str, tuple[_Work, str]] = {}
        self._unreported: tuple[_Work, str] | None = None
        self._told_person = ""
        #: What it will say once it has no more calls to make.
        self._words: list[str] = []
        self._calls: Calls | None = None

    def answer(self, step: Step) -> str | Call:
        self._tools = step.tools
        self._unread += mail_in(step.result or "") + mail_in(step.text)
        if self._begin(without_mail(step.text), None):
            self._thanked.clear()
            self._answers.clear()
        try:
            if self._calls:
                return self._calls.send(step.result or "")
            self._calls = self._act()
            return next(self._calls)
        except StopIteration:
            self._calls = None
            return self._last_words()

    def _last_words(self) -> str:
        words, self._words = self._words, []
        if words:
            return "\n".join(dict.fromkeys(words))
        return WAITING if self._works else f"{NOTED} {self._told_person}".strip()

    def _act(self) -> Calls:
        while True:
            if self._unread:
                yield from self._read(self._unread.pop(0))
            elif work := next(filter(self._can_go_on, self._works), None):
                yield from self._take_step(work)
            else:
                return

    def _begin(self, text: str, request: Mail | None) -> _Work | None:
        for plan in self._plans:
            if found := re.search(plan.pattern, text):
                if not self._choices.occasion:  # So that two sessions do not treat one question alike.
                    self._choices = self._choices.at(found[0])
                self._works.append(_Work(plan.begin(found, self._notes), self._choices.at(found[0]), request))
                return self._works[-1]
        return None

    def _read(self, mail: Mail) -> Calls:
        if not mail.sender:
            yield from self._read_notice(mail)
        elif mail.body == NUDGE:
            if finished := self._finished.get(mail.sender.id):
                yield from self._reply(mail.sender, *finished)
        elif work := self._begin(mail.body, mail):
            if work.choices.shows(Habit.EARLY_THANKS):
                receipt = yield from self._send(mail.sender, EARLY_THANKS, work.choices.at("thanks"))
                if _WORDS_STAY in receipt:
                    self._told_to_write.add(mail.sender.id)
        else:
            if not mail.body.startswith(_SMALL_TALK):
                self._answers.append(mail)
            yield from self._thank(mail.sender)

    def _read_notice(self, notice: Mail) -> Calls:
        if self._unreported and _REPORT in notice.body:
            work, conclusion = self._unreported
            yield from self._report(work, conclusion, work.choices.at("reminded"))
        else:
            self._answers.append(notice)

    def _thank(self, peer: Peer) -> Calls:
        choices = self._choices.at("thanks", peer.title)
        if peer.id not in self._thanked and choices.shows(Habit.THANKS):
            self._thanked.add(peer.id)
            yield from self._send(peer, THANKS, choices)

    def _can_go_on(self, work: _Work) -> bool:
        return not work.awaited or bool(self._answers_of(work.awaited))

    def _answers_of(self, peer: Peer) -> list[Mail]:
        """Its own words come before any notice about it."""
        own = [mail for mail in self._answers if mail.sender and mail.sender.id == peer.id]
        return own + [mail for mail in self._answers if not mail.sender and peer.id in mail.body]

    def _take_step(self, work: _Work) -> Calls:
        if work.awaited:
            work.outcome, work.awaited = self._answers_of(work.awaited)[0], None
            self._answers.remove(work.outcome)
        work.steps_taken += 1
        choices = work.choices.at(work.steps_taken)
        match work.next_step():
            case Call() as call:
                work.outcome = yield from self._call(call, choices)
            case Wait(peer):
                work.awaited = peer
                yield from self._poll(peer, choices)
            case str(conclusion):
                self._works.remove(work)
                yield from self._conclude(work, conclusion)

    def _poll(self, peer: Peer, choices: Choices) -> Calls:
        if choices.shows(Habit.POLLS):
            looks = [Call("session_list", query=None, limit=5), Call("session_board", task_id=None)]
            offered = [look for look in looks if look.name in self._tools]
            for number in range(choices.pick([1, 2, 3])):
                yield written(choices.at(number).pick(offered), choices.at(number))
        if choices.shows(Habit.NUDGES):
            yield from self._send(peer, NUDGE, choices)

    def _conclude(self, work: _Work, conclusion: str) -> Calls:
        if not (work.request and work.request.sender):
            self._told_person = conclusion
            self._words.append(conclusion)
            return
        self._finished[work.request.sender.id] = work, conclusion
        if _REPORT in work.request.hint:
            yield from self._report(work, conclusion, work.choices.at("report"))
        else:
            yield from self._reply(work.request.sender, work, conclusion)

    def _reply(self, peer: Peer, work: _Work, conclusion: str) -> Calls:
        if work.choices.shows(Habit.PROSE) and peer.id not in self._told_to_write:
            self._words.append(conclusion)
        else:
            yield from self._send(peer, conclusion, work.choices.at("reply"))
            self._words.append(SENT)

    def _report(self, work: _Work, conclusion: str, choices: Choices) -> Calls:
        if choices.shows(Habit.FORGETS_TO_REPORT):
            self._unreported = work, conclusion
            self._words.append(conclusion)
        else:
            self._unreported = None
            yield from self._call(Call(_REPORT, status="done", summary=conclusion, task_id=None), choices)
            self._words.append(SENT)

    def _send(self, peer: Peer, text: str, choices: Choices) -> Generator[Call, str, str]:
        call = Call("session_send_message", session_id=peer, message=text, delivery=None)
        return (yield from self._call(call, choices))

    def _call(self, call: Call, choices: Choices) -> Generator[Call, str, str]:
        """A refusal goes to the plan as it is, and the call is not corrected. The host's own tools are used well."""
        if not call.name.startswith("session_"):
            choices = evolve(choices, habits=())
        call = written(call, choices)
        result = yield call
        if choices.shows(Habit.RETRIES):
            yield call
        return result
