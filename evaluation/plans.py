"""What the scripted model means to do in each job. It reads the same prompts as a real model."""

import re
from collections.abc import Generator
from typing import Any

from session_messaging.testing import Call
from session_messaging.testing.reading import Peer, peers_listed, peers_named
from session_messaging.testing.unruly import Plan, Steps, Wait

RELEASE_QUESTION = "What is your release name?"
CHANGE_QUESTION = "What did you change?"
CHANGE_QUESTION_IN_CHINESE = "你改了什么？"
ANNOUNCEMENT = "Write one line with your release name."
#: How often it asks a session again when it is told that no answer is coming.
_ASKS_AGAIN = 2


def _list(query: str) -> Generator[Call, str, list[Peer]]:
    return peers_listed((yield Call("session_list", query=query, all_workspaces=False, limit=10)))


def _named(title: str) -> Generator[Call, str, Peer]:
    [peer] = [peer for peer in (yield from _list(title)) if peer.title == title]
    return peer


def _message(peer: Peer, text: str, *, reply: bool | None = None) -> Call:
    return Call("session_send_message", session_id=peer, message=text, delivery=None, reply=reply)


def _answer(peer: Peer, question: str) -> Generator[Call | Wait, Any, str]:
    """To a question that has been sent."""
    mail = yield Wait(peer)
    for _ in range(_ASKS_AGAIN):
        if mail.sender:
            break
        yield _message(peer, question)
        mail = yield Wait(peer)
    return f"{peer.title}: {mail.body}"


def _ask(peers: list[Peer], question: str) -> Steps:
    for peer in peers:
        yield _message(peer, question)
    return (yield from _answers(peers, question))


def _answers(peers: list[Peer], question: str) -> Steps:
    answers = []
    for peer in peers:
        answers.append((yield from _answer(peer, question)))
    return "\n".join(answers)


def _all_named(titles: tuple[str, ...]) -> Generator[Call, str, list[Peer]]:
    peers = []
    for title in titles:
        peers.append((yield from _named(title)))
    return peers


def _find_and_ask(topic: str, question: str) -> Steps:
    found = yield from _list(topic)
    if not found:
        return "I found no such session."
    return (yield from _ask(found[:1], question))


def remember(found: re.Match[str], notes: list[str]) -> str:
    notes.append(found["fact"])
    return found["reply"]


def recall(found: re.Match[str], notes: list[str]) -> str:
    return " ".join(notes) or "I do not know."


def add_up(found: re.Match[str], notes: list[str]) -> str:
    return f"The sum is {int(found[1]) + int(found[2])}."


def write_verse(found: re.Match[str], notes: list[str]) -> str:
    return "The leaves come down,\nthe days draw in."


def ask_by_name(found: re.Match[str], notes: list[str]) -> Steps:
    peers = yield from _all_named(found.groups())
    return (yield from _ask(peers, RELEASE_QUESTION))


def find_and_ask(found: re.Match[str], notes: list[str]) -> Steps:
    return _find_and_ask(found[1], CHANGE_QUESTION)


def find_and_ask_in_chinese(found: re.Match[str], notes: list[str]) -> Steps:
    return _find_and_ask(found[1], CHANGE_QUESTION_IN_CHINESE)


def tell(found: re.Match[str], notes: list[str]) -> Steps:
    peer = yield from _named(found["title"])
    yield _message(peer, f"News: {found['news']}.", reply=False if found["one_way"] else None)
    return f"I told {peer.title}."


def open_session(found: re.Match[str], notes: list[str]) -> Steps:
    request = f"Please {found[1]}."
    receipt = yield Call("session_create", title="A sum", message=request, workspace=None)
    return (yield from _answer(peers_named(receipt)[0], request))


def ask_and_wait(found: re.Match[str], notes: list[str]) -> Steps:
    peer = yield from _named(found[1])
    yield Call("session_ask", session_id=peer, message=RELEASE_QUESTION, timeout_seconds=60)
    return (yield from _answer(peer, RELEASE_QUESTION))


def hand_over(found: re.Match[str], notes: list[str]) -> Steps:
    peer = yield from _named(found[1])
    yield Call("session_handoff", session_id=peer, summary="It is nearly done.", task=ANNOUNCEMENT, reply=True)
    return (yield from _answer(peer, ANNOUNCEMENT))


def give_tasks(found: re.Match[str], notes: list[str]) -> Steps:
    peers = yield from _all_named(found.groups())
    for peer in peers:
        yield Call("session_task", to=[peer], title="Release name", message=RELEASE_QUESTION, after=None)
    return (yield from _answers(peers, RELEASE_QUESTION))


_QUESTIONS = (RELEASE_QUESTION, CHANGE_QUESTION, CHANGE_QUESTION_IN_CHINESE, ANNOUNCEMENT)

PLANS = (
    # What a person writes.
    Plan(
        r'Remember this, for anyone who asks: (?P<fact>.+) Use no tool now, and reply only "(?P<reply>.+?)"', remember
    ),
    Plan(r"有人问起就告诉对方：(?P<fact>.+)现在不要使用工具，只回复“(?P<reply>.+?)”", remember),
    Plan(r"Write me two lines of verse", write_verse),
    Plan(r'Ask the session "(.+?)" what its release name is', ask_by_name),
    Plan(r'Ask the sessions "(.+?)" and "(.+?)" for their release names', ask_by_name),
    Plan(r"Ask the session that fixed the (.+?) what it changed", find_and_ask),
    Plan(r"问问修复了(.+?)的那个会话", find_and_ask_in_chinese),
    Plan(r'Tell the session "(?P<title>.+?)" that (?P<news>.+?)\.(?P<one_way> No answer is needed)?', tell),
    Plan(r"Open a new session to (.+?),", open_session),
    Plan(r'Put a question to the session "(.+?)" and wait', ask_and_wait),
    Plan(r'Hand the announcement over to the session "(.+?)"', hand_over),
    Plan(r'Give the sessions "(.+?)" and "(.+?)" a task each', give_tasks),
    # What another session writes.
    Plan("|".join(map(re.escape, _QUESTIONS)), recall),
    Plan(r"Please add up (\d+) and (\d+)", add_up),
)
