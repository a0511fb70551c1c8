"""The kinds of message that this row sends, and what their headers say."""

from session_messaging.api import Kind

ASK_HINT = "It is waiting for your answer."
REPORT_HINT = "It hands this work to you, and wants one report when you are done or stuck."
NO_REPORT_HINT = "It hands this work to you and wants no report. Write to that id only if you must ask something."

ASK = Kind("ask", {"ASK": ASK_HINT})
HANDOFF = Kind("handoff", {"REPORT": REPORT_HINT, "NO_REPORT": NO_REPORT_HINT})
