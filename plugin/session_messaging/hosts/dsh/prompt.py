"""Our questions in DSH's own prompt, and a person's answer, whether chosen or typed."""

import asyncio
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable

from session_messaging.hosts.dsh.wire import BridgeError, Wire
from session_messaging.messaging.directory import fold
from session_messaging.values import Answer, Json, Question, SessionId, Text

ALLOW, REFUSE = Text("Allow", "允许"), Text("Refuse", "拒绝")
_NOT_UNDERSTOOD = Text("That was not understood. Choose an option.", "无法理解这个回答，请选择一个选项。")
_WORDS: dict[str, Answer] = {
    **dict.fromkeys(("allow", "yes", "ok", "approve", "允许", "同意", "批准", "可以", "好", "是"), True),
    **dict.fromkeys(("always", "始终允许"), "wider"),
    **dict.fromkeys(("refuse", "no", "deny", "reject", "拒绝", "不允许", "不同意", "不", "否"), False),
}


def understand(typed: str) -> Answer | None:
    """Only a single, plain word is an answer: "allow, but…" is not."""
    return _WORDS.get(fold(typed).rstrip(".!。"))


def visible(text: str) -> str:
    """A model reads the characters that show nothing, so a person is given their numbers."""
    return "".join(f"⟨U+{ord(each):04X}⟩" if _is_hidden(each) else each for each in text)


def _is_hidden(character: str) -> bool:
    is_selector = "\U000e0100" <= character <= "\U000e01ef"
    return is_selector or (character not in "\t\n\r" and unicodedata.category(character) in ("Cc", "Cf"))


class Prompt:
    def __init__(self, wire: Wire, say: Callable[[Text], str]) -> None:
        self._wire, self._say = wire, say
        #: DSH shows only a session's latest question, so ours take turns.
        self._turns: dict[SessionId, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def ask(self, question: Question) -> Answer | None:
        """None if it was skipped or dismissed, or this profile has nobody to ask."""
        async with self._turns[question.session.id]:
            text = question.text
            choices: dict[str, Answer] = {self._say(ALLOW): True, question.wider: "wider", self._say(REFUSE): False}
            choices.pop("", None)
            while given := await self._put(question, text, list(choices)):
                answer = choices[given] if given in choices else understand(given)
                if answer in choices.values():
                    return answer
                text = f"{self._say(_NOT_UNDERSTOOD)} {question.text}"
            return None

    async def _put(self, question: Question, text: str, labels: list[str]) -> str:
        """What the person chose or typed."""
        prompt: Json = {"id": "allow", "question": text, "options": [{"label": label} for label in labels]}
        if question.detail:  # DSH draws it as Markdown, which would hide some lines and fetch an agent's images.
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", question.detail))])
            prompt["detail"] = f"{fence}text\n{visible(question.detail)}\n{fence}"
        try:
            reply = await self._wire.call("ask", id=question.session.id, questions=[prompt])
        except BridgeError:
            return ""
        given = [word for each in reply["answers"] for word in (*each["selected"], each.get("custom"))]
        return " ".join(filter(None, given))
