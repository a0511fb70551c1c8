"""How text is cut into the terms that the index holds.

A word becomes its stem. Chinese puts no spaces between words, so there each pair of neighbouring characters is a term.
"""

import re
import unicodedata
from functools import cache, lru_cache

from session_messaging.messaging.directory import fold

MAX_TERM = 40
_LEAST_STEM = 3
#: Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean, which joins particles to its words.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_CAMEL_HUMP = re.compile(r"[a-z0-9][A-Z]|[A-Z][A-Z][a-z]")
_CAMEL_PART = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
#: English endings. Each is taken off in turn, if enough of the word is left.
_ENDINGS = [
    re.compile(ending)
    for ending in (
        r"(?<![sui])s$",
        r"(?<!e)ed$|ing$|(?<=...[st])ion$|(?<=.....)ment$",
        r"e$",
        r"(?<=[^aeiou])[iy]$",
        r"(?<=([bdglmnprt]))\1$",
    )
]


def runs_of(folded: str) -> list[str]:
    """The words of a text, and its unbroken stretches of a script that has no spaces."""
    return _run_pattern().findall(folded)


def is_unspaced(run: str) -> bool:
    return _UNSPACED_CHARACTER.match(run) is not None


def pairs_of(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def stem(word: str) -> str:
    """What "fix", "fixes" and "fixed" share. It is always a start of the word."""
    return _without_endings(word[:MAX_TERM])


def terms_of(text: str) -> set[str]:
    """No term has a space or ASCII punctuation, so SQLite's `ascii` tokenizer leaves each one whole."""
    terms = set()
    for run in {*runs_of(fold(text)), *_camel_case_parts(text)}:
        if is_unspaced(run):
            terms.update(pairs_of(run))
            terms.add(run[-1])  # So each character begins a term, and can be looked for alone.
        else:
            terms.add(stem(run))
    return terms


def _camel_case_parts(text: str) -> list[str]:
    """For `loginTimeout`, "login" and "timeout"."""
    names = [word for word in set(_ASCII_WORD.findall(text)) if len(word) <= MAX_TERM and _CAMEL_HUMP.search(word)]
    return [part.lower() for name in names for part in _CAMEL_PART.findall(name)]


@lru_cache(8192)
def _without_endings(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    for ending in _ENDINGS:
        found = ending.search(word)
        if found and found.start() >= _LEAST_STEM:
            word = word[: found.start()]
    return word


@cache
def _run_pattern() -> re.Pattern[str]:
    """To `re`, a combining mark is no letter, although Hindi writes its vowels with them."""
    marks = "".join(each for each in map(chr, range(0x300, 0xE00)) if unicodedata.category(each).startswith("M"))
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(f"[{_UNSPACED}]+|{letter}+(?:[{marks}]+{letter}*)*")
