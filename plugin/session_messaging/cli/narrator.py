"""Plays a scripted model on a real host, and prints what each session read and did."""

from collections.abc import Callable
from itertools import cycle
from textwrap import indent

from rich.console import Console
from rich.text import Text

from session_messaging.errors import Refusal
from session_messaging.testing import Call, Rig, Step, until

#: Chooses what the agent of the session with this title says or calls.
Decide = Callable[[str, Step], str | Call]


class Narrator:
    def __init__(self, rig: Rig, host: str) -> None:
        self._rig, self._console = rig, Console(highlight=False, soft_wrap=True)
        self._colours: dict[str, str] = {"You": "yellow"}
        self._unused_colours = cycle(("cyan", "magenta", "green", "blue"))
        self.answers: list[tuple[Step, str | Call]] = []
        self._console.print(f"[bold]session-messaging on {host}.[/] The model is scripted; everything else is real.")

    def remark(self, text: str) -> None:
        self._console.print(text)

    def play(self, lead: str, request: str, decide: Decide, last_words: str) -> None:
        """Give `request` to the session `lead`, and wait until that says `last_words`."""

        def answer(step: Step) -> str | Call:
            chosen = decide(self._rig.title(step.session), step)
            self.answers.append((step, chosen))
            return chosen

        rig = self._rig
        rig.idle()  # On DSH, the store exists only once the child has started.
        rig.model.script = answer
        rig.prompt(lead, request)
        try:
            until(lambda: any(entry.text == last_words for entry in rig.history(lead)), 60)
            rig.idle()
        except TimeoutError as error:
            raise Refusal("demo_failed", "The report never arrived.", "Run `session-messaging doctor`.") from error
        finally:
            self._show("You", f"→ {self._rig.title(lead)}", request)
            for step, chosen in self.answers:
                self._print(step, chosen)

    def _print(self, step: Step, answer: str | Call) -> None:
        title = self._rig.title(step.session)
        if step.result:
            self._show(title, "gets the result", step.result)
        for sender, body in step.relays:
            self._show(title, f"reads a message from {self._rig.title(sender)}" if sender else "reads a notice", body)
        if isinstance(answer, Call):
            self._show(title, f"calls {answer.name}", "\n".join(f"{k}: {v}" for k, v in answer.arguments.items()))
        else:
            self._show(title, "says", answer)

    def _show(self, who: str, what: str, text: str) -> None:
        if who not in self._colours:
            self._colours[who] = next(self._unused_colours)
        self._console.print(Text.assemble((who, f"bold {self._colours[who]}"), " ", (what, "dim")))
        if text:
            self._console.print(Text(indent(text, "    ")))
