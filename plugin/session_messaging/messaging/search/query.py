"""A query, as the words that a session has to match."""

import re

from attrs import frozen

from session_messaging.messaging.directory import fold
from session_messaging.messaging.search.terms import MAX_TERM, is_unspaced, pairs_of, runs_of, stem

#: Further words are left out.
MAX_WORDS = 48
#: From this length on, a word also finds the longer ones that it begins: "auth" finds "authentication".
_LEAST_PREFIX = 4
#: A Chinese word most often has two characters.
_CHARACTER_WEIGHT = 0.5

#: "Session" where it only names what is looked for. In "session timeout" it is a word like any other.
_THE_SESSION = re.compile(
    r"\b(?:session|conversation|chat|agent)s?(?= (?:that|which|who|where|about|with)\b|\W*$)"
    r"|(?<=\bwhich )(?:session|conversation|chat|agent)s?\b"
    r"|(?:会话|會話|对话|對話)(?=\W*$)|[哪那][个個](?:会话|會話|对话|對話)"
)
_ENGLISH_FILLER = re.compile(
    r"(?<![\w'’-])(?:a|an|the|this|that|which|who|what|where|it|its|i|we|my|our|is|are|was|were|be|been|has|have|had"
    r"|did|does|and|or|of|on|in|at|to|for|from|with|by|about)(?![\w'’-])|(?<=\w)['’]s\b"
)
_CHINESE_FILLER = re.compile("[哪那这這][个個]|关于|關於|已经|已經|[的了吗嗎呢]")
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]")


@frozen
class Term:
    """What the index is asked for: this term, or with `prefix` any that begins so."""

    text: str
    prefix: bool = False


@frozen
class Word:
    """One word of a query. In a script without spaces, it is one character together with either neighbour.

    So 登录超时 matches 登录的超时: 登录 covers its first two characters, and 超时 the others.
    """

    #: A text that has any of these matches.
    spellings: tuple[str, ...]
    #: So does a conversation that has any of these.
    terms: tuple[Term, ...]
    #: For an English word with an ending, what is left without it.
    stem: str = ""
    weight: float = 1

    def is_in(self, folded: str) -> bool:
        """Whether a text has this word, even inside another, or has another form of it."""
        for spelling in self.spellings:
            if spelling in folded:
                return True
        if not self.stem or self.stem not in folded:
            return False
        return self.stem in map(stem, re.findall(f"(?<![a-z]){self.stem}[a-z]*", folded))

    @property
    def clues(self) -> tuple[str, ...]:
        """A text that matches has one of these in it."""
        return (self.stem,) if self.stem else self.spellings


@frozen
class Query:
    #: The whole of it, folded.
    phrase: str
    words: tuple[Word, ...]

    def weight_in(self, text: str) -> float:
        """How much of the query is in `text`. Folding Chinese is slow, so it is done only for full-width letters."""
        folded = fold(text) if _FULL_WIDTH.search(text) else text.casefold()
        return sum(word.weight for word in self.words if word.is_in(folded))


def parse(text: str) -> Query:
    """Words such as "the" and 的 are left out, unless there are no others."""
    phrase = fold(text)
    telling = phrase
    for filler in (_THE_SESSION, _ENGLISH_FILLER, _CHINESE_FILLER):
        shorter = filler.sub(" ", telling)
        if runs_of(shorter):
            telling = shorter
    words = [word for run in runs_of(telling) for word in _words_of(run)]
    return Query(phrase, tuple(dict.fromkeys(words))[:MAX_WORDS])


def _words_of(run: str) -> list[Word]:
    if not is_unspaced(run):
        return [_spaced_word(run)]
    if len(run) == 1:
        return [Word((run,), (Term(run, prefix=True),), weight=_CHARACTER_WEIGHT)]
    if len(run) == 2:
        return [Word((run,), (Term(run),))]
    pairs = pairs_of(run)
    around = [tuple(pairs[max(at - 1, 0) : at + 1]) for at in range(len(run))]
    return [Word(spellings, tuple(map(Term, spellings)), weight=_CHARACTER_WEIGHT) for spellings in around]


def _spaced_word(run: str) -> Word:
    root = stem(run)
    is_prefix = _LEAST_PREFIX <= len(run) <= MAX_TERM and not run[-1].isdigit()
    if root == run:
        return Word((run,), (Term(run, is_prefix),))
    terms = (Term(root), Term(run, prefix=True)) if is_prefix else (Term(root),)
    return Word((run,), terms, root)
