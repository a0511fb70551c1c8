"""`session-messaging log`."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import get_args

import click
from attrs import frozen

from session_messaging.cli.history import History, find_session
from session_messaging.cli.options import existing_store, home_option, json_option, moment, print_json
from session_messaging.cli.text import block, code, plain
from session_messaging.features.tasks.records import TaskState
from session_messaging.values import Json, State, quote

LATEST = 50
_STATES = click.Choice(list(dict.fromkeys((*get_args(State), *get_args(TaskState)))))


@click.command()
@click.option("--session", help="Only to or from this session: its id, an id prefix or its title.")
@click.option("--state", "states", type=_STATES, metavar="STATE", multiple=True, help="Only in this state. Repeatable.")
@click.option("--since", type=moment, metavar="WHEN", help="Only since then: 30m, 2h, 7d, or 2026-10-01T09:00.")
@click.option("--grep", "text", help="Only with this text in the body.")
@click.option("-n", "--limit", type=click.IntRange(0, 10**9), help=f"The latest N; 0 for all. Default: {LATEST}.")
@click.option("-f", "--follow", is_flag=True, help="Keep printing new messages and changes of state.")
@click.option("--tasks", is_flag=True, help="Show the task board in place of messages.")
@click.option("--markdown", is_flag=True, help="Export as Markdown: all that matches, with the task board.")
@json_option
@home_option
def log(
    session: str | None,
    states: tuple[str, ...],
    since: float | None,
    text: str | None,
    limit: int | None,
    follow: bool,
    tasks: bool,
    markdown: bool,
    as_json: bool,
    home: Path,
) -> None:
    """Show, follow or export the messages between sessions."""
    if markdown and as_json:
        raise click.UsageError("Choose --markdown or --json.")
    if follow and (tasks or markdown):
        raise click.UsageError("--follow is for messages, as text or JSON.")
    if limit is None:
        limit = 0 if markdown else LATEST
    with existing_store(home) as store, suppress(*[KeyboardInterrupt] * follow):
        history = History(store, None if session is None else find_session(store, session), states, since, text)
        messages = history.follow(limit) if follow else history.messages(limit, history.end())
        if markdown:
            _export("Messages", () if tasks else map(_message, messages))
            _export("Tasks", map(_task, history.tasks(limit)))
        elif tasks:
            _print(history.tasks(limit), _task, as_json)
        else:
            _print(messages, _message, as_json)


@frozen
class _Entry:
    """How a message or a task reads, whatever the format."""

    item: Json
    #: The sessions that it goes from and to, each as a title and an id.
    ends: tuple[tuple[str, str], tuple[str, str]]
    facts: list[str]
    texts: list[str]

    @property
    def time(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(self.item["created"]))


def _message(message: Json) -> _Entry:
    ends = (message["sender_title"], message["sender"]), (message["recipient_title"], message["recipient"])
    facts = [message["id"], message["kind"], message["delivery"], message["reason"]]
    return _Entry(message, ends, facts, [message["body"]])


def _task(task: Json) -> _Entry:
    ends = (task["dispatcher_title"], task["dispatcher"]), (task["assignee_title"], task["assignee"])
    facts = [task["id"], quote(task["title"]), *(f"after {needed}" for needed in task["after"])]
    return _Entry(task, ends, facts, [task["message"], task["summary"] and f"Report: {task['summary']}"])


def _print(items: Iterable[Json], describe: Callable[[Json], _Entry], as_json: bool) -> None:
    item = None
    for item in items:
        if as_json:
            print_json(item)
            continue
        entry = describe(item)
        pair = " → ".join(quote(title or key) for title, key in entry.ends)
        facts = " · ".join(" ".join(fact.split()) for fact in entry.facts if fact)
        # Every line of a body is indented, so that none can pass for the next heading.
        lines = [f"    {line}" for text in entry.texts if text for line in plain(text).split("\n")]
        click.echo("\n".join([plain(f"{entry.time}  {pair}  {item['state']}  ({facts})"), *lines]))
    if item is None:
        click.echo("Nothing matches.", err=True)


def _export(heading: str, entries: Iterable[_Entry]) -> None:
    for index, entry in enumerate(entries):
        pair = " → ".join(code(title or key) for title, key in entry.ends)
        facts = [*filter(None, entry.facts), " → ".join(key for _, key in entry.ends)]
        summary = " · ".join([f"**{entry.item['state']}**", *map(code, facts)])
        parts = [f"## {entry.time} {pair}", summary, *(block(text) for text in entry.texts if text)]
        click.echo("\n\n".join([f"# {heading}"] * (index == 0) + parts).encode() + b"\n")  # UTF-8 on every system.
