"""Cutting terms and matching them, against SQLite itself."""

import sqlite3
import string
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from session_messaging import Entry, fold
from session_messaging.messaging.search import digests
from session_messaging.messaging.search.digests import Digest
from session_messaging.messaging.search.excerpts import MAX_EXCERPT, excerpt
from session_messaging.messaging.search.index import Index
from session_messaging.messaging.search.matching import Matching
from session_messaging.messaging.search.query import parse
from session_messaging.messaging.search.tables import CONVERSATIONS
from session_messaging.messaging.search.terms import runs_of, stem, terms_of

ENGLISH = st.text(string.ascii_letters, min_size=1, max_size=12)
CHINESE = st.text("登录超时修复问题缓存数据库迁移", min_size=1, max_size=6)
SYNTAX = st.lists(st.sampled_from([*"\"'*^:(){}+-,\0 ", "NEAR", "AND", "OR", "NOT", "terms", "x"])).map("".join)
ANY_TEXT = st.text() | SYNTAX | st.lists(ENGLISH | CHINESE | st.text(max_size=3)).map("".join)


class Memory:
    """As much of a store as `Index.having` needs."""

    def __init__(self, database):
        self.one = lambda sql, parameters: database.execute(sql, parameters).fetchone()[0]


def matches(query, *, said="", title=""):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(CONVERSATIONS)
        database.execute("INSERT INTO conversations (rowid, terms) VALUES (1, ?)", (" ".join(terms_of(said)),))
        matching = Matching(parse(query), [("id", fold(title), 1)], Index(Memory(database)).having, lambda text: ())
        return matching.complete(1)[1] == 1


@pytest.mark.parametrize("where", ["said", "title"])
@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("fixed the login timeout", "I fixed the timeout on login"),
        ("login timeout fix", "I fixed the timeout on login"),
        ("the session that fixed the login timeouts", "Fix timeout on login"),
        ("which session is fixing login's timeout?", "I fixed the timeout on login"),
        ("ＬＯＧＩＮ　Timeout", "login timeout"),
        ("登录超时", "已修复登录的超时问题"),
        ("修复登录超时的会话", "已修复登录的超时问题"),
        ("哪个会话修复了登录超时？", "已修复登录的超时问题"),
        ("超时 登录", "已修复登录的超时问题"),
        ("题", "已修复登录的超时问题"),
        ("redis缓存", "把缓存换成了Redis"),
        ("auth", "Rewrote authentication"),
        ("database migration", "Migrated both databases"),
        ("retries", "It will retry"),
        ("login timeout", "Raised loginTimeout"),
        ("LOGIN_TIMEOUT", "Raised the login timeout"),
        ("src/auth.py", "Edited `src/auth.py`."),
        ("session timeout", "The session timeout is longer"),
        ("the", "the end"),
        ("タイムアウト", "ログインのタイムアウトを修正"),
        ("로그인", "로그인을 고쳤습니다"),
        ("लॉगिन", "मैंने लॉगिन ठीक किया"),
        ("ОШИБКА", "ошибка входа"),
    ],
)
def test_queries_as_models_write_them(query, text, where):
    assert matches(query, **{where: text})


@pytest.mark.parametrize("where", ["said", "title"])
@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("login timeout", "I fixed the login page"),
        ("登录超时", "已修复登录的样式问题"),
        ("登录", "记录了登山路线"),
        ("session timeout", "The request timeout is longer"),
        ("会话过期", "证书过期"),
        ("fixed", "A fixture with a prefix"),
        ("login OR logout", "login"),
        ("login NOT timeout", "login"),
        ("xy*", "xz"),
        ("%", "anything"),
    ],
)
def test_every_word_has_to_match(query, text, where):
    assert not matches(query, **{where: text})


@given(st.lists(ENGLISH | CHINESE, min_size=1, max_size=6), st.data())
def test_any_of_a_texts_words_find_it_in_any_order_case_and_width(words, data):
    chosen = data.draw(st.lists(st.sampled_from(words), min_size=1, max_size=4))
    wide = {ord(letter): ord(letter) + 0xFEE0 for letter in string.ascii_letters}
    query, text = " ".join(chosen).swapcase().translate(wide), ", ".join(words)

    assert matches(query, said=text) and matches(query, title=text)
    assert not matches(f"{query} 9999", said=text, title=text)


@given(st.lists(CHINESE.filter(lambda word: len(word) > 1), min_size=1, max_size=5), st.data())
def test_chinese_words_need_no_spaces_between_them(words, data):
    assert matches("".join(data.draw(st.permutations(words))), said="的".join(words))


@given(ANY_TEXT, st.data())
def test_any_part_of_a_title_finds_it(title, data):
    folded = fold(title)
    part = folded[data.draw(st.slices(len(folded)).map(lambda cut: slice(cut.start, cut.stop)))]
    assert matches(part, title=title) or fold(part) not in folded


@given(ANY_TEXT)
def test_sqlite_keeps_each_term_whole_and_no_query_is_syntax(text):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(CONVERSATIONS)
        database.execute("CREATE VIRTUAL TABLE vocabulary USING fts5vocab (conversations, row)")
        database.execute("INSERT INTO conversations (terms) VALUES (?)", (" ".join(terms_of(text)),))
        assert {term for (term,) in database.execute("SELECT term FROM vocabulary")} == terms_of(text)
    assert not matches(f"{text} 9999", said="8888")


@given(ANY_TEXT)
def test_a_stem_begins_its_word(text):
    assert all(word.startswith(stem(word)) and stem(word) for word in runs_of(fold(text)))


@given(st.integers(0, 300), st.integers(0, 300), st.sampled_from(["It is so. ", "word ", "别的事情。", "字"]))
def test_an_excerpt_is_a_short_part_of_the_text_that_shows_the_match(before, after, padding):
    text = f"{padding * before} the login\ntimeout {padding * after}"
    shown = excerpt(text, parse("timeout login")).strip("…")

    assert "login timeout" in shown and shown in " ".join(text.split()) and len(shown) <= MAX_EXCERPT


def test_an_excerpt_finds_words_in_full_width():
    assert excerpt(f"{'别的事情。' * 50}改了ＡＰＩ。", parse("api")) == "…改了ＡＰＩ。"


def conversation(sizes):
    roles = ["person", "agent"]
    return [Entry(roles[at % 2], f"w{at}x {'字a ' * size}", at) for at, size in enumerate(sizes)]


@given(st.lists(st.sampled_from([0, 30, 3000]), min_size=1, max_size=130), st.integers(1, 50))
def test_a_digest_is_bounded_and_keeps_both_ends_however_it_grew(sizes, step):
    entries, digest = conversation(sizes), Digest()
    for end in range(step, len(entries) + step, step):
        digest = digest.extended(digest.unseen(entries[:end]) or entries[:end], 0)

    numbers = list(range(len(entries)))
    del numbers[digests.FIRST_PASSAGES : -digests.LAST_PASSAGES]
    assert [passage.text.split()[0] for passage in digest.passages] == [f"w{number}x" for number in numbers]
    assert sum(passage.size for passage in digest.passages) <= digests.MAX_BYTES
    assert digest.passages[0] == Digest().extended(entries[:1], 0).passages[0]


def test_a_digest_has_no_relays_interim_words_or_repeats():
    entries = [
        Entry("person", "go on", 1),
        Entry("relay", "from a peer", 2),
        Entry("agent", "Let me look", 3, with_tool_call=True),
        Entry("agent", "Done \ud800", 4),
        Entry("person", "go on", 5),
    ]
    assert [passage.text for passage in Digest().extended(entries, 0).passages] == ["go on", "Done ?"]
