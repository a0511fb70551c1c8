"""What a sender is told about a message that was accepted."""

from attrs import frozen

from session_messaging.values import Json, Message, Outcome, Result, Session

_OUTCOMES = {
    "steered": "Steered: {} is running and reads it at its next step.",
    "started": "Started a turn in {}.",
    "resumed": "Resumed {} and started a turn.",
    "queued": "Queued for {}",
    "parked": "Parked until {} next runs",
    "held": "Held until a person allows it to reach {}",
}


@frozen
class Receipt:
    message: Message
    recipient: Session
    outcome: Outcome
    #: Why it is queued, parked or held.
    reason: str = ""
    repeat: bool = False
    #: What else the sender should do.
    advice: str = ""

    @property
    def text(self) -> str:
        text = _OUTCOMES[self.outcome].format(self.recipient.label)
        if self.outcome in ("queued", "parked", "held"):
            text += f": {self.reason}. Do not send it again." if self.reason else "."
        if self.advice:
            text += f" {self.advice}"
        return f"Repeat: already sent, so not sent again. {text}" if self.repeat else text

    @property
    def value(self) -> Json:
        return {
            "message_id": self.message.id,
            "session_id": self.recipient.id,
            "title": self.recipient.title,
            "outcome": self.outcome,
            "reason": self.reason,
            "repeat": self.repeat,
        }

    @property
    def result(self) -> Result:
        return Result(self.text, self.value)
