"""Made-up conversations of a coding agent, half in English and half in Chinese. The same seed gives the same ones."""

import random
from itertools import accumulate

TURNS = 4
_PARTS = [
    *[("login", "登录"), ("checkout", "结算"), ("search", "搜索"), ("billing", "账单"), ("upload", "上传")],
    *[("export", "导出"), ("cache", "缓存"), ("scheduler", "调度器"), ("gateway", "网关"), ("profile", "个人资料")],
    *[("inventory", "库存"), ("report", "报表"), ("webhook", "回调"), ("permission", "权限"), ("order", "订单")],
]
_FAULTS = [
    *[("timeout", "超时"), ("crash", "崩溃"), ("memory leak", "内存泄漏"), ("deadlock", "死锁"), ("slowdown", "卡顿")],
    *[("encoding error", "乱码"), ("race", "竞态"), ("regression", "回归"), ("duplicate rows", "重复数据")],
]
_ENGLISH = {
    "title": ["New session", "Help", "Question", "Look at {name}", "Continue"],
    "request": [
        "Users report a {fault} in {part} since the last deploy. Find the cause and fix it.",
        "Please review {file} and add tests for {name}.",
        "Why does {name} fail when {words}?",
    ],
    "opening": ["I fixed the {fault} in {part}.", "The {part} code is unchanged: the {fault} comes from {name}."],
    "detail": [
        "In {file}, `{name}` now checks {words} before it returns.",
        "I added {number} tests for {words}, and all of them pass.",
        "The cause was that {words} ran before {words}.",
        "Note that {words} still needs a change in {file}.",
    ],
}
_CHINESE = {
    "title": ["新会话", "帮个忙", "一个问题", "看看 {name}", "继续"],
    "request": [
        "上次发布后{part}出现{fault}，请找出原因并修复。",
        "请检查 {file}，并为 {name} 补充测试。",
        "为什么{words}时 {name} 会失败？",
    ],
    "opening": ["已修复{part}的{fault}问题。", "{part}的代码没有改动，{fault}来自 {name}。"],
    "detail": [
        "{file} 中的 `{name}` 现在会先检查{words}再返回。",
        "我为{words}补充了 {number} 个测试，全部通过。",
        "原因是{words}先于{words}执行。",
        "注意：{words}还需要修改 {file}。",
    ],
}


class _Vocabulary:
    """Invented words. As in real text, the nth most common is used 1/n as often as the first."""

    def __init__(self, chance: random.Random, syllables: list[str], lengths: list[int], space: str) -> None:
        self._chance, self._space = chance, space
        self._words = ["".join(chance.choices(syllables, k=chance.choice(lengths))) for _ in range(20_000)]
        self._odds = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def take(self, count: int) -> str:
        return self._space.join(self._chance.choices(self._words, cum_weights=self._odds, k=count))


def conversations(count: int, seed: int = 0) -> list[dict]:
    """Each has a `title` that says little, and `turns`: pairs of a request and a conclusion."""
    chance = random.Random(seed)
    latin = _Vocabulary(chance, [first + second for first in "bcdfgklmnprstv" for second in "aeiou"], [2, 3, 4], " ")
    han = _Vocabulary(chance, [chr(0x4E00 + 7 * number) for number in range(2500)], [2, 2, 3], "")

    def conversation(language: int) -> dict:
        templates, vocabulary = [(_ENGLISH, latin), (_CHINESE, han)][language]
        part = chance.choice(_PARTS)[language]

        def sentence(kind: str) -> str:
            return chance.choice(templates[kind]).format(
                part=part,
                fault=chance.choice(_FAULTS)[language],
                name=latin.take(1) + latin.take(1).title(),
                file=f"src/{latin.take(1)}/{latin.take(1)}.py",
                words=vocabulary.take(7),
                number=chance.randrange(2, 40),
            )

        def conclusion() -> str:
            return " ".join([sentence("opening"), *(sentence("detail") for _ in range(chance.randrange(3, 12)))])

        return {"title": sentence("title"), "turns": [(sentence("request"), conclusion()) for _ in range(TURNS)]}

    return [conversation(number % 2) for number in range(count)]
