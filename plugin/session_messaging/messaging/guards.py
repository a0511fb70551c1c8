"""The built-in `admit_message`: size, reach, rights, place, hops and the inbound settings."""

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.addressing import check_recipient
from session_messaging.messaging.config import Config, workspace_pattern
from session_messaging.messaging.framing import frame
from session_messaging.messaging.places import Reach
from session_messaging.messaging.trust import Trust
from session_messaging.values import Admission, Hold, Message


class Guards:
    def __init__(self, config: Config, reach: Reach, trust: Trust) -> None:
        self._config, self._reach, self._trust = config, reach, trust
        self._protected = [workspace_pattern(text) for text in config.approval_workspaces]

    @hookimpl(tryfirst=True)
    def admit_message(self, admission: Admission) -> Hold | None:
        message, recipient, config = admission.message, admission.recipient, self._config
        self._reach.check(admission.sender, recipient.place)
        check_recipient(recipient)
        if config.inbound == "refuse":
            raise Refusal("inbound_refused", "Incoming messages are switched off (inbound: refuse).", "Tell the user.")
        if admission.first:
            self._check_size(message)
        spellings = (recipient.workspace, recipient.workspace.replace("\\", "/"), recipient.place)
        if any(pattern.search(path) for pattern in self._protected for path in spellings):
            return Hold("protected", "its workspace is in approvalWorkspaces", config.approval_timeout_seconds)
        if recipient.rights > message.sender_rights and not message.invited:
            return Hold("rights", "the recipient has wider permissions than the sender")
        if not message.invited and self._trust.widens_place(admission):
            return Hold("workspace", "the recipient can write in a workspace that the sender cannot")
        if message.hop > config.max_hops:
            return Hold("hops", f"sessions have exchanged {config.max_hops} messages in a row without a person")
        if config.inbound == "hold":
            return Hold("inbound", "every incoming message needs approval (inbound: hold)")
        return None

    def _check_size(self, message: Message) -> None:
        if not message.body.strip():
            raise Refusal("empty_message", "The message is empty.", "Say what the recipient needs to know.")
        framing = frame(message, message.created, parked=message.delivery == "context")
        header, body = len("".join(framing).encode()), len(message.body.encode())
        if header + body > (limit := self._config.max_message_bytes):
            raise Refusal(
                "too_large",
                f"The message is {body} bytes of UTF-8, and {limit - header} fit (maxMessageBytes is"
                f" {limit}, header included).",
                "Shorten it, or put it in a file and send the path.",
            )
