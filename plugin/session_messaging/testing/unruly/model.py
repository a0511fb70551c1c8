"""The unruly model, as a script for `Model`."""

import json
from collections.abc import Collection, Sequence

from session_messaging.testing.model import Call, Step
from session_messaging.testing.reading import mail_in
from session_messaging.testing.unruly.conversation import Conversation
from session_messaging.testing.unruly.habits import Choices, Habit
from session_messaging.testing.unruly.plans import Plan


class Unruly:
    """Use it as `rig.model.script = Unruly(seed, plans)`. With no `habits`, it behaves well.

    It reads only the text, the result and the tool names of each `Step`. Sessions share nothing.
    """

    def __init__(self, seed: int, plans: Sequence[Plan], habits: Collection[Habit] = tuple(Habit)) -> None:
        self._plans, self._choices = plans, Choices(seed, habits)
        self._conversations: dict[str, Conversation] = {}
        #: Each request, with the answer to it.
        self.exchanges: list[tuple[Step, str | Call]] = []

    def __call__(self, step: Step) -> str | Call:
        if step.session not in self._conversations:
            self._conversations[step.session] = Conversation(self._plans, self._choices)
        answer = self._conversations[step.session].answer(step)
        self.exchanges.append((step, answer))
        return answer

    def transcript(self) -> str:
        """What each session read and did, for the message of a test that fails."""
        lines = []
        for step, answer in self.exchanges:
            events = [] if step.result is None else [f"gets {step.result!r}"]
            events += [f"reads {mail.body!r}, under {mail.hint!r}" for mail in mail_in(step.text)]
            if isinstance(answer, Call):
                events.append(f"calls {answer.name} {json.dumps(answer.arguments, ensure_ascii=False)}")
            else:
                events.append(f"says {answer!r}")
            lines += [f"{step.session[-6:]} {event}" for event in events]
        return "\n".join(lines)
