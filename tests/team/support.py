"""Helpers for the tests of the team row."""

import asyncio

from session_messaging import hookimpl

ROWS = {"team": {}}


def card(rig, session, **parts):
    return rig.call(session, "session_card", **parts).value


def opened(rig, creator, title, **options):
    """A session that `creator` opened, once its first turn is over."""
    session = rig.call(creator, "session_create", title=title, message="Stand by.", **options).value["session_id"]
    rig.idle()
    return session


def archived(rig):
    return {key for (key,) in rig.query("SELECT id FROM sessions WHERE archived")}


class Person:
    """A plugin for the embedded host. Until it has an `answer`, a question stays open."""

    def __init__(self, *answer):
        self.answer, self.questions, self.withdrawn = answer, [], 0

    @hookimpl
    def ask_person(self, question):
        return self._think(question)

    async def _think(self, question):
        self.questions.append(question)
        try:
            while not self.answer:
                await asyncio.sleep(0.01)
        except asyncio.CancelledError:
            self.withdrawn += 1
            raise
        return self.answer[0]
