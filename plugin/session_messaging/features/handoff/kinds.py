"""The kinds of message that this row sends, and what their headers say about replying."""

from session_messaging.api import Kind

ASK_HINT = (
    "It awaits your answer. Reply with session_send_message to that id, or your last words this turn may be sent."
)
LAST_WORDS_HINT = "These are its last words in the turn that read your question. No reply is needed."
REPORT_HINT = "It hands this work to you. When done or stuck, report once with session_send_message to that id."
NO_REPORT_HINT = "It hands this work to you and wants no report. Write to that id only if you must ask something."

#: Only an ask is answered unprompted, so answers cannot bounce.
ASK = Kind("ask", {"ASK": ASK_HINT}, request="until_reply")
ANSWER = Kind("answer", {"LAST_WORDS": LAST_WORDS_HINT})
NO_ANSWER = Kind("no_answer")
HANDOFF = Kind("handoff", {"REPORT": REPORT_HINT, "NO_REPORT": NO_REPORT_HINT})
