"""Agents wrote much of what the commands print. It stays text, in a terminal, in JSON and in Markdown."""

import re

#: Control characters, which can drive a terminal, and those that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """With unsafe characters spelt out as JSON spells them."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def code(text: str) -> str:
    """As one Markdown code span."""
    ticks = _ticks(text, 1)
    return f"{ticks} {' '.join(plain(text).split())} {ticks}"


def block(text: str) -> str:
    """As a Markdown code block."""
    ticks = _ticks(text, 3)
    return f"{ticks}text\n{plain(text)}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
