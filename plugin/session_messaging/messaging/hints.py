"""The hints that may go to another machine. A transport sends the name, so the far side never chooses the words."""

from enum import StrEnum


class Hint(StrEnum):
    ASK = "It awaits your answer. Reply with session_send_message to that id, or your last words this turn may be sent."
    LAST_WORDS = "These are its last words in the turn that read your question. No reply is needed."
    REPORT = "It hands this work to you. When done or stuck, report once with session_send_message to that id."
    NO_REPORT = "It hands this work to you and wants no report. Write to that id only if you must ask something."
    BROADCAST = "It went to several sessions. Reply to that id with session_send_message only if it asks you to."
