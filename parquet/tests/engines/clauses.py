"""Random clauses over the columns of tables.py."""

from tables import WORDS


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


class Clauses:
    def __init__(self, rng):
        self.rng = rng

    def pick(self, *choices):
        choice = self.rng.choice(choices)
        return choice() if callable(choice) else choice

    def integer(self, depth):
        if depth <= 0:
            return self.pick(*"id i8 i16 i32 i64 u8 u32 u64 point.x I32".split(), '"Two Words"', self.small, self.small)
        inner = lambda: self.integer(depth - 1)  # noqa: E731
        part = self.pick(*"year month day hour minute isodow dow quarter".split())
        return self.pick(
            inner,
            lambda: f"({inner()} {self.pick('+', '-', '*', '&')} {inner()})",
            lambda: f"({inner()} {self.pick('//', '%')} {self.pick('2', '7', '-3')})",
            lambda: f"abs({inner()})",
            lambda: f"{inner()}::BIGINT",
            lambda: f"EXTRACT({part} FROM {self.moment(depth - 1)})",
            lambda: f"{part.replace('dow', 'dayofweek').replace('isodayofweek', 'isodow')}({self.moment(depth - 1)})",
            lambda: f"{self.pick('length', 'strlen')}({self.text(depth - 1)})",
            lambda: f"position({self.word()} IN {self.text(depth - 1)})",
            lambda: f"strpos({self.text(depth - 1)}, {self.text(0)})",
            lambda: f"(day - DATE '{self.date()}')",
            lambda: self.choice(self.integer, depth),
        )

    def small(self):
        return str(self.pick(0, 1, 2, 3, 5, 9, 100, 255, 2024, 4294967295, "(-1)", self.rng.randrange(5000)))

    def number(self, depth):
        if depth <= 0:
            literal = self.pick(*"0.1 0.5 1.50 2.005 (-1.5) 100.25 1e-1 1e30 1e-40 1e39 16777217 .25".split())
            return self.pick(*"f32 f64 d9 d18 d30".split(), literal, literal, lambda: self.integer(0))
        inner = lambda: self.number(depth - 1)  # noqa: E731
        return self.pick(
            inner,
            lambda: self.integer(depth),
            lambda: f"({inner()} {self.pick('+', '-', '*', '/')} {inner()})",
            lambda: f"(-{inner()})",
            lambda: f"CAST({inner()} AS DOUBLE)",
            lambda: self.choice(self.number, depth),
        )

    def date(self):
        return self.pick("1970-01-01", "1969-12-31", "2024-01-01", "2024-1-31", "2024-02-29", "2024-03-15")

    def timestamp(self):
        return self.date() + self.pick("", " 00:00:00", " 12:30", "T23:59:59.999", " 00:00:00.000001", " 02:00:00+02")

    def moment(self, depth):
        if depth <= 0:
            return self.pick(
                *"day ms us ns instant".split() * 2,
                f"DATE '{self.date()}'",
                f"TIMESTAMP '{self.timestamp()}'",
                f"'{self.timestamp()}'::timestamptz",
                f"(DATE '{self.date()}' {self.pick('+', '-')} INTERVAL {self.pick('1 month', '1 year')})",
            )
        inner = lambda: self.moment(depth - 1)  # noqa: E731
        return self.pick(
            inner,
            lambda: f"{inner()}::date",
            lambda: f"{inner()}::timestamp",
            lambda: f"({inner()} {self.pick('+', '-')} {self.interval()})",
            lambda: f"(day + {self.pick('1', 'i32', '30')})",
            lambda: f"date_trunc('{self.pick('day', 'week', 'month')}', {inner()})",
            lambda: f"coalesce({inner()}, {inner()})",
        )

    def interval(self):
        return "INTERVAL " + self.pick(
            "1 day", "'90' minute", "'1.5 hours'", "'2 days 01:00:00'", "'1 microsecond'", "0 day"
        )

    def text(self, depth):
        if depth <= 0:
            return self.pick("word", "word", "text", "point.tag.name", "point['tag'].name")
        inner = lambda: self.text(depth - 1)  # noqa: E731
        return self.pick(
            inner,
            lambda: f"substring({inner()}, {self.pick(1, 2, 6)}{self.pick('', ', 1', ', 3')})",
            lambda: f"left({inner()}, 2)",
            lambda: f"{self.pick('trim', 'ltrim', 'rtrim')}({inner()}{self.pick('', ', ' + quoted(' '))})",
            lambda: f"coalesce({inner()}, {self.word()})",
        )

    def word(self):
        return quoted(self.pick(*WORDS, "0100", "zebra"))

    def choice(self, value, depth):
        first, second = value(depth - 1), value(depth - 1)
        return self.pick(
            f"coalesce({first}, {second})",
            f"nullif({first}, {second})",
            lambda: f"CASE WHEN {self.condition(depth - 1)} THEN {first} ELSE {second} END",
            f"CASE i8 WHEN 1 THEN {first} WHEN 2 THEN {second} END",
        )

    def comparison(self, value, other):
        negation = self.pick("", "", "NOT ")
        return self.pick(
            *[lambda: f"{value()} {self.pick('=', '==', '<>', '!=', '<', '<=', '>', '>=')} {other()}"] * 4,
            lambda: f"{other()} {self.pick('=', '<', '>=')} {value()}",
            lambda: f"{value()} {negation}BETWEEN {other()} AND {other()}",
            lambda: f"{value()} {negation}IN ({other()}, {other()}, {self.pick(other, other, 'NULL')})",
            lambda: f"{value()} IS {negation}DISTINCT FROM {other()}",
            lambda: f"{value()} IS {negation}NULL",
        )

    def pattern(self, depth):
        text = self.text(depth)
        cased = self.pick(text, text, f"lower({text})", f"upper({text})")
        like = quoted(
            "".join(self.pick("%", "%", "_", "a", "A", "c", "I", "S", "i", "/", "\\", "日") for _ in range(3))
        )
        regex = quoted(self.pick("^a.c$", "(?i)api/v\\d", "[0-9]{2}5", "é|É", "e.b", "\\pL+"))
        return self.pick(
            f"{cased} {self.pick('LIKE', 'NOT LIKE')} {like}",
            f"{text} {self.pick('ILIKE', 'NOT ILIKE', '~~', '!~~*')} {like}",
            f"{text} LIKE {self.pick(quoted('a!%c'), quoted('%!_%'))} ESCAPE '!'",
            f"{self.pick('contains', 'starts_with', 'ends_with')}({cased}, {quoted(self.pick(*'aAI%', ''))})",
            f"lower({text}) {self.pick('=', '<>')} {self.word()}",
            f"{text} {self.pick('~', '!~', '~*', 'SIMILAR TO')} {regex}",
            f"{self.pick('regexp_matches', 'regexp_full_match')}({text}, {regex}, {quoted(self.pick('', 'i', 's'))})",
        )

    def test(self, depth):
        return self.pick(
            lambda: self.comparison(lambda: self.integer(depth), self.small),
            lambda: self.comparison(lambda: self.number(depth), lambda: self.number(0)),
            lambda: self.comparison(
                lambda: self.pick("i32", "d9", "f32"), lambda: quoted(self.pick("1", "0.5", "1.255"))
            ),
            lambda: self.comparison(lambda: self.moment(depth), lambda: self.moment(0)),
            lambda: self.comparison(
                lambda: self.pick(*"day ms us ns instant".split()), lambda: quoted(self.timestamp())
            ),
            lambda: self.comparison(lambda: f"({self.pick('us', 'ms', 'ns')} - us)", self.interval),
            lambda: self.comparison(lambda: "clock", lambda: self.pick("'12:00'", "TIME '06:30:00'")),
            lambda: self.comparison(lambda: self.text(depth), self.word),
            lambda: self.comparison(lambda: "bytes", lambda: self.pick("'a'", "'\\xFF\\x00'::blob")),
            lambda: self.pattern(depth),
            lambda: self.pattern(depth),
            lambda: self.pick(
                "flag", "flag = true", "flag IS NOT FALSE", "flag = 1", "i8", "isnan(f64)", "isfinite(f32)"
            ),
            lambda: f"{self.pick('point', 'point.tag', 'list')} IS {self.pick('', 'NOT ')}NULL",
        )

    def condition(self, depth):
        if depth <= 0:
            return self.test(0)
        inner = lambda: self.condition(depth - 1)  # noqa: E731
        return self.pick(
            *[lambda: self.test(depth)] * 4,
            lambda: f"{inner()} AND {inner()}",
            lambda: f"{inner()} OR {inner()}",
            lambda: f"({inner()} OR {inner()}) AND {inner()}",
            lambda: f"NOT ({inner()})",
            lambda: f"({inner()}) IS {self.pick('TRUE', 'NOT TRUE', 'FALSE', 'NULL')}",
        )
