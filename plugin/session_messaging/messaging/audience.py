"""Which requests a turn worked on, and whom its last words are for."""

from collections.abc import Sequence

from attrs import evolve, frozen

from session_messaging.messaging.open_requests import OpenRequest
from session_messaging.messaging.waits import is_response
from session_messaging.values import Message, TurnEnd


@frozen
class EndedTurn:
    """A turn, with the messages that it read and the requests that were open in its session."""

    end: TurnEnd
    read: Sequence[Message]
    #: All that it read were replies that its session had not asked for, such as thanks.
    only_remarks: bool
    #: Each with its message.
    requests: Sequence[tuple[OpenRequest, Message]]

    def applied_to(self, request: OpenRequest, message: Message) -> OpenRequest:
        """The request, as this turn leaves it."""
        turn = self.end.session.turn
        earlier_jobs = sum(at < request.since for at in self.end.background)
        started = turn.reading.get(message.id, False)
        after = evolve(request, ending=self.end.ending, at=self.end.at, started=started, earlier_jobs=earlier_jobs)
        if not self._worked_on(request):
            return after
        heard_other_job = turn.continued and earlier_jobs < request.earlier_jobs
        for_sender = not heard_other_job and self._is_for_sender(request, message)
        words = self.end.text
        if self.only_remarks and for_sender and not turn.continued:  # The words before may be the real answer.
            words = f"{request.last_words or ''}\n\n{words}".strip()
        return evolve(after, last_words=words, for_sender=for_sender)

    def _worked_on(self, request: OpenRequest) -> bool:
        """It read the request, or heard from work that was begun for it."""
        turn = self.end.session.turn
        if request.message in turn.reading or turn.continued:
            return True
        return any(_follows_from(request, each) for each in self.read)

    def _is_for_sender(self, request: OpenRequest, message: Message) -> bool:
        turn = self.end.session.turn
        if turn.attended:
            return False
        spoke = [each for each in self.read if each.delivery != "context"]
        if any(each.sender != message.sender and not _follows_from(request, each) for each in spoke):
            return False
        if message.id in turn.reading:
            started_by_sender = any(each.sender == message.sender and turn.reading[each.id] for each in spoke)
            return started_by_sender or turn.cause == message.cause
        # A later turn could be going on with any of the work that is open.
        is_only_work = all(other.sender == message.sender for _, other in self.requests)
        return request.for_sender and is_only_work and turn.cause == request.cause


def _follows_from(request: OpenRequest, message: Message) -> bool:
    """It answers something that the reader sent for the same prompt, and asks for nothing itself."""
    return is_response(message) and message.cause == request.cause and not message.request
