"""Random expressions that lean toward where the dialects and the parser differ, and rows for them."""

from random import Random

CHARACTERS = [
    *"aabbABkKsSz019_ -&~[]{}^,:<.\\%\t\n\n\r\x0b\x0c\x1b",
    *"\x85\u2028éÉſλЖ\u212a\u0301\u0663東😀\U0001d167\U00010400\ud7ff\ue000",
]
INVALID = [b"\xff", b"\x80", b"\xc3", b"\xe2\x84"]
INVALID += [b"\xed\xa0\x80", b"\xed\xa0", b"\xe0\x80\x80", b"\xf4\x90\x80\x80", b"\xf0\x9f\x98"]

ESCAPES = [
    *(f"\\{letter}" for letter in "dDwWsSnrtfvaeh0.-][\\<>_&^"),
    *(r"\x41", r"\xe9", r"\x{212A}", r"\u00e9", r"\101", r"\Qa.\E", r"\Q]\E", r"\pL", r"\PL", r"\P{Ll}", r"\P{Punct}"),
    *(r"\033", r"\011", r"\0141", r"\12", r"\400", r"\x{D7FF}", r"\x{E000}"),
    *(rf"\p{{{name}}}" for name in ("Lu", "^Lu", "Nd", "Mn", "Cc", "Greek", "IsGreek", "IsL", "Any")),
    *(rf"\p{{{name}}}" for name in ("Alpha", "Lower", "Space", "Print")),
]
MEMBERS = [*"abkK1_-^&~[]:.é ", "a-k", "A-Z", "+--", "&&", "&&[^b]", "[b]", "[^a]", "[:alpha:]", "[:^upper:]", "!-&"]
MEMBERS += [r" -\x{D7FF}", r"\x{E000}-\x{FFFD}", r"\x00-\x7F"]
ASSERTIONS = [*"^$^$", r"\b", r"\b", r"\B", r"\A", r"\z", r"\Z"]
FLAGS = ["(?i)", "(?i)", "(?s)", "(?m)", "(?m)", "(?-i)", "(?U)", "(?im)", "(?i-s)", "(?)"]
GROUPS = ["(", "(", "(?:", "(?:", "(?i:", "(?-i:", "(?s:", "(?m:", "(?P<n>", "(?<n>"]
REPEATS = [*"*+?*+?", "*?", "+?", "??", "{2}", "{0}", "{1,2}", "{2,}", "{0,3}?", "{,2}", "{02}", "{7,12}"]
PUNCTUATION = [*"()[]{}|\\*+?", "[^", "(?", "\\Q", "\\E", "{1", "{ 1}", "(?=", "(?#", "\\1"]


def atom(rng: Random, depth: int) -> str:
    kind = rng.randrange(12 if depth else 10)
    if kind < 4:
        return rng.choice("abks" if kind else CHARACTERS)
    if kind == 4:
        return rng.choice(ESCAPES)
    if kind < 7:
        members = (rng.choice(ESCAPES if rng.random() < 0.2 else MEMBERS) for _ in range(rng.randint(1, 4)))
        return rng.choice(["[", "[", "[^"]) + "".join(members) + "]"
    if kind == 7:
        return "."
    if kind < 10:
        return rng.choice(ASSERTIONS)
    return rng.choice(GROUPS) + alternation(rng, depth - 1) + ")"


def alternation(rng: Random, depth: int) -> str:
    def item() -> str:
        flags = rng.choice(FLAGS) if rng.random() < 0.12 else ""
        return flags + atom(rng, depth) + (rng.choice(REPEATS) if rng.random() < 0.25 else "")

    return "|".join("".join(item() for _ in range(rng.randint(1, 3))) for _ in range(rng.choice([1, 1, 1, 2])))


def expression(rng: Random) -> str:
    text = alternation(rng, 2)
    if rng.random() < 0.15:
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(PUNCTUATION) + text[at:]
    return text


def rows(rng: Random, text: str) -> list[bytes]:
    """Each character alone, then short mixtures of them with the expression's own."""
    everything = [character.encode() for character in CHARACTERS]
    own = [character.encode() for character in text if character not in "()?|*\\"] + [b"a", b"\n", b"\r\n"]
    pools = [own, own + everything, own + rng.sample(everything, 3), own + INVALID]
    mixtures = (b"".join(rng.choices(pool, k=rng.randint(2, 6))) for pool in pools for _ in range(25))
    return [b"", *everything, *mixtures]
