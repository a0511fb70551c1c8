"""Pause all: mail wakes no session of this home, and the turns that mail started are stopped, until Resume.

The pause is a row of the store, so it holds for every process and across restarts.
"""

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.interruptions import Interruptions
from session_messaging.messaging.message_queries import is_old
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Capability, Session


class Pausing:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox, interruptions: Interruptions) -> None:
        self._context, self._directory, self._outbox, self._interruptions = context, directory, outbox, interruptions

    def pause(self, tx: Transaction) -> None:
        if not self._outbox.paused_since():
            tx.run("INSERT INTO pause VALUES (?)", (self._context.clock.now(),))
            self._announce(tx)

    def resume(self, tx: Transaction) -> None:
        for (since,) in tx.run("DELETE FROM pause RETURNING since"):
            for message in self._outbox.waking():
                recipient = self._directory.get(message.recipient)
                if recipient and not recipient.machine and not is_old(message, since):
                    self._outbox.renew(message)
            self._announce(tx)

    async def stop_turn(self, session: Session) -> None:
        """In a round of delivery during a pause, once the mail in the inbox has been made to wake no one."""
        if not (session.can(Capability.STOP) and self._is_for_mail(session)):
            return
        if session.turn.paused or await self._context.store.transact(self._mark, session):
            await self._context.host.interrupt(session.id, turn=True, jobs_since=None)

    def _is_for_mail(self, session: Session) -> bool:
        """A turn in which a person wrote is theirs, and goes on."""
        return not session.turn.attended and self._interruptions.work_of(session) is not None

    def _mark(self, tx: Transaction, session: Session) -> bool:
        """Says whether there is still a turn to stop."""
        fresh = self._directory.get(session.id)
        if not (fresh and self._outbox.paused_since() and self._is_for_mail(fresh)):
            return False
        self._directory.update(fresh, paused=True)
        return True

    def _announce(self, tx: Transaction) -> None:
        tx.after_commit(self._context.hooks.store_changed)
        tx.after_commit(self._context.peers.ring)
