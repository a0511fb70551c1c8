"""`session-messaging log`."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

import click

from session_messaging.commands import existing_store, home_option, json_option, moment, print_json
from session_messaging.config.rows import importable, with_tables
from session_messaging.exports import Export, Record
from session_messaging.messaging.message_log import MessageLog, find_session
from session_messaging.terminal import block, code, plain
from session_messaging.values import Json, State, quote

LATEST = 50


def _exports(plugins: Iterable[type]) -> dict[str, Export]:
    return {export.name: export for plugin in plugins if (export := getattr(plugin, "export", None))}


def _known_states(context: click.Context, option: click.Parameter, states: tuple[str, ...]) -> tuple[str, ...]:
    """Plugins are imported only for a state that no message has."""
    known = list(get_args(State))
    if not set(states) <= set(known):
        known += [state for export in _exports(importable().values()).values() for state in export.states]
    return tuple(click.Choice(list(dict.fromkeys(known))).convert(state, option, context) for state in states)


def _known_part(context: click.Context, option: click.Parameter, part: str | None) -> str | None:
    return part and click.Choice(list(_exports(importable().values()))).convert(part, option, context)


@click.command()
@click.option("--session", help="Only to or from this session: its id, an id prefix or its title.")
@click.option(
    "--state", "states", callback=_known_states, metavar="STATE", multiple=True, help="Only in this state. Repeatable."
)
@click.option("--since", type=moment, metavar="WHEN", help="Only since then: 30m, 2h, 7d, or 2026-10-01T09:00.")
@click.option("--grep", "text", help="Only with this text in the body.")
@click.option("-n", "--limit", type=click.IntRange(0, 10**9), help=f"The latest N; 0 for all. Default: {LATEST}.")
@click.option("-f", "--follow", is_flag=True, help="Keep printing new messages and changes of state.")
@click.option("--tasks", is_flag=True, help="Show the task board in place of messages.")
@click.option("--part", callback=_known_part, help="Show a plugin's records in place of messages.")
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
    part: str | None,
    markdown: bool,
    as_json: bool,
    home: Path,
) -> None:
    """Show, follow or export the messages between sessions."""
    if markdown and as_json:
        raise click.UsageError("Choose --markdown or --json.")
    part = "tasks" if tasks else part
    if follow and (part or markdown):
        raise click.UsageError("--follow is for messages, as text or JSON.")
    if limit is None:
        limit = 0 if markdown else LATEST
    with existing_store(home) as store:
        wanted = MessageLog(store, None if session is None else find_session(store, session), states, since, text)
        exports = _exports(with_tables(store).values())
        if follow:
            with suppress(KeyboardInterrupt):
                _print(map(_message, wanted.follow(limit)), as_json)
            return
        parts: dict[str, Iterable[Record]] = {"messages": map(_message, wanted.messages(limit, wanted.end()))}
        parts |= {name: _matching(export, wanted, limit) for name, export in exports.items()}
        if not markdown:
            _print(parts.get(part or "messages", ()), as_json)
            return
        for name, records in parts.items():
            if part in (None, name):
                _export(name.capitalize(), records)


def _message(message: Json) -> Record:
    edited = message["edited"]
    return Record(
        message,
        sender=(message["sender_title"], message["sender"]),
        recipient=(message["recipient_title"], message["recipient"]),
        facts=[message["id"], message["kind"], message["delivery"], message["reason"], "edited" if edited else ""],
        texts=[f"A person changed it to: {edited}", f"It was sent as: {message['body']}"]
        if edited
        else [message["body"]],
    )


def _matching(export: Export, wanted: MessageLog, limit: int) -> Iterator[Record]:
    """The last `limit` of a plugin's records that pass the filters, or all for 0."""
    records = export.read(wanted.store, wanted.session)
    if wanted.states:
        records = [each for each in records if each.value["state"] in wanted.states]
    if wanted.since:
        records = [each for each in records if each.value["created"] >= wanted.since]
    if wanted.text:
        sought = wanted.text.lower()
        records = [each for each in records if any(sought in text.lower() for text in each.searched)]
    yield from records[-limit:]


def _time(record: Record) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record.value["created"]))


def _print(records: Iterable[Record], as_json: bool) -> None:
    record = None
    for record in records:
        if as_json:
            print_json(record.value)
            continue
        pair = " → ".join(quote(title or key) for title, key in (record.sender, record.recipient))
        facts = " · ".join(" ".join(fact.split()) for fact in record.facts if fact)
        # Every line of a body is indented, so that none can pass for the next heading.
        lines = [f"    {line}" for text in record.texts if text for line in plain(text).split("\n")]
        click.echo("\n".join([plain(f"{_time(record)}  {pair}  {record.value['state']}  ({facts})"), *lines]))
    if record is None:
        click.echo("Nothing matches.", err=True)


def _export(heading: str, records: Iterable[Record]) -> None:
    for index, record in enumerate(records):
        ends = (record.sender, record.recipient)
        pair = " → ".join(code(title or key) for title, key in ends)
        facts = [*filter(None, record.facts), " → ".join(key for _, key in ends)]
        summary = " · ".join([f"**{record.value['state']}**", *map(code, facts)])
        parts = [f"## {_time(record)} {pair}", summary, *(block(text) for text in record.texts if text)]
        if index == 0:
            parts.insert(0, f"# {heading}")
        click.echo("\n\n".join(parts).encode() + b"\n")  # UTF-8 on every system.
