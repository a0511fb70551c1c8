"""Whether a job was done. A check looks at the outcome alone, so it suits any model, and raises `Failed`."""

import re

from evaluation.scene import Failed, Scene

#: The news, its answer and a thank-you each way, for a model that makes every call twice.
MOST_MESSAGES_FOR_NEWS = 8


def _has(text: str, word: object) -> bool:
    return bool(re.search(rf"\b{word}\b", text, re.ASCII | re.IGNORECASE))


def _person_was_told(scene: Scene, *words: object) -> None:
    """All in one answer. It need not be the last, which may be about a late thank-you."""
    if not any(all(_has(text, word) for word in words) for text in scene.said(scene.asker)):
        raise Failed("the person was not told the answer")


def answers_came_back(scene: Scene) -> None:
    """Each peer was asked, and the person was told the code words that only they knew."""
    if not all(scene.heard(peer, scene.asker) for peer in scene.peers):
        raise Failed("a session was not asked")
    _person_was_told(scene, *scene.words[: len(scene.peers)])


def tasks_were_done(scene: Scene) -> None:
    for peer in scene.peers:
        if not any(entry.source["messageKind"] == "task" for entry in scene.heard(peer, scene.asker)):
            raise Failed("a session was given no task")
    answers_came_back(scene)


def news_arrived(scene: Scene) -> None:
    [peer] = scene.peers
    there, back = scene.heard(peer, scene.asker), scene.heard(scene.asker, peer)
    if not any(_has(entry.body, scene.words[0]) for entry in there):
        raise Failed("the news did not arrive")
    if (count := len(there) + len(back)) > MOST_MESSAGES_FOR_NEWS:
        raise Failed(f"the news took {count} messages")


def new_session_gave_the_sum(scene: Scene) -> None:
    opened = [session for session in scene.sessions() if session != scene.asker and scene.heard(session, scene.asker)]
    if not opened:
        raise Failed("no session was opened")
    total = sum(scene.numbers)
    if not any(_has(entry.body, total) for session in opened for entry in scene.heard(scene.asker, session)):
        raise Failed("the new session's result did not come back")
    _person_was_told(scene, total)
