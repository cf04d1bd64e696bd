"""A clause keeps the rows that DuckDB's does, or is refused."""

import os
import random

import duckdb
import pyarrow as pa
import pytest
from bitsieve_parquet import ScanError
from clauses import Clauses
from tables import NAMES, UUIDS

ARGUMENT, TYPE, PATTERN, LIMIT, UNSUPPORTED = 1, 2, 4, 7, 8
COUNT = int(os.environ.get("CLAUSES", "400"))
SEED = os.environ.get("SEED", "")


def load(duck, path):
    """A table, so that DuckDB's own pruning of Parquet is no part of the answer."""
    duck.execute(f"CREATE OR REPLACE TABLE t AS FROM '{path}'")


def expected(duck, clause):
    # In the select list, so that no term is rewritten as a filter.
    rows = duck.execute(f"SELECT list(id ORDER BY id) FILTER (passes) FROM (SELECT id, ({clause})::BOOL passes FROM t)")
    return rows.fetchall()[0][0] or []


def found(library, path, clause):
    return library.scan(path, clause, ["id"]).read_all()["id"].to_pylist()


@pytest.mark.parametrize("writer", NAMES)
def test_random_clauses(library, duck, files, writer):
    load(duck, files[writer])
    clauses = Clauses(random.Random(writer + SEED))
    compared, refused, wrong = 0, [], []
    for index in range(COUNT):
        clause = clauses.condition(index % 3)
        try:
            wanted = expected(duck, clause)
        except duckdb.Error:
            continue
        try:
            rows = found(library, files[writer], clause)
        except (ScanError, pa.ArrowInvalid) as error:
            # Engines round a decimal to a FLOAT in different ways, so that is always refused.
            refused += [f"{clause}: {error}"] * ("a decimal to a FLOAT" not in str(error))
            continue
        compared += 1
        if rows != wanted:
            wrong.append(f"{clause}: {len(rows)} rows, not {len(wanted)}, as in {sorted({*rows} ^ {*wanted})[:3]}")
    print(*refused, sep="\n")
    assert not wrong, "\n".join(wrong)
    assert compared > COUNT * 0.7 and len(refused) < compared * 0.01


TYPED = r"""
ID < 10;
"id" < 10 -- a comment
2 < id AND id < 1_000
flag
NOT flag
flag IS NULL OR id NOTNULL AND id = 3
id IS DISTINCT FROM 5 AND id < 9
id = 3 IS TRUE
flag = id IN (1, 2, 3)
id & 3 = 1
id + 2 & 2 = 2
id IN ()
id IN (1, 2,)
(id < 5) = flag
1 = 1
NULL
id = NULL
us::date = '2024-01-02'
date(ms) = DATE '2024-01-02'
day >= date '2024-03-31' - interval '1' month
us > now() - INTERVAL 100 years AND day < current_date
us + '1 day' > '2024-02-01'
year(day) = 2024 AND dayofweek(day) IN (0, 6)
date_part('month', instant) = 2
day(ns) <> extract(day FROM ns) OR year(ns) <> date_part('year', ns) OR minute(ns) = 0
d9 BETWEEN 0.06 - 0.01 AND 0.06 + 0.01
d9 * (1 - d18) > 0.5
d9 % 1 = 0.5
id / 2 = 1.5
f32 = 0.1
f32 < 1e39
f32 > 1e-50
f32 = 'nan' OR f64 = '-inf'
i32::decimal(9, 2) = d9
word LIKE 'a\c'
upper(word) IN ('ABC', 'S', 'I')
lower(word) = lower('ABC')
substring(text FROM 2 FOR 2) = '10'
trim(BOTH ' ' FROM word) = 'a'
if(flag, i8, i16) > 3
ifnull(word, 'none') = 'none'
"two words" = 3
""".strip().splitlines()


def test_clauses_as_people_type_them(library, duck, files):
    load(duck, files["pyarrow"])
    for clause in TYPED:
        assert found(library, files["pyarrow"], clause) == expected(duck, clause.rstrip(";") + "\n"), clause


def test_the_types_that_only_duckdb_writes(library, duck, tmp_path):
    path = tmp_path / "types.parquet"
    uuids = ", ".join(f"'{uuid}'" for uuid in UUIDS)
    duck.execute(f"""COPY (
        SELECT i AS id, [{uuids}][i % 8]::UUID AS key, ['low', 'high'][i % 3]::ENUM('low', 'high') AS level,
               ['infinity', '-infinity', '2024-01-01'][i % 4]::DATE AS day, day::TIMESTAMP AS us
        FROM range(100) r(i)) TO '{path}'""")
    load(duck, path)
    clauses = [f"key {op} '{UUIDS[5]}'" for op in ("=", "<", ">=")] + [f"key = '{UUIDS[1].hex.upper()}'::uuid"]
    clauses += ["level < 'low'", "year(day) > 2000", "month(us) IS NULL", "day = 'infinity'", "us > '-infinity'"]
    clauses += ["us::date > '2024-01-01'", "day + 1 > '2024-01-01'", "us - INTERVAL 1 day = 'infinity'", "day = us"]
    for clause in clauses:
        assert found(library, path, clause) == expected(duck, clause) != [], clause


@pytest.mark.parametrize(
    "clause, status, words",
    [
        ("id > 1 AND wrod = 'a'", ARGUMENT, 'at position 12: there is no column "wrod"; the nearest are "word"'),
        ("'é' = word AND\n  point.y = 1", ARGUMENT, 'at position 18: there is no column "y"; the nearest are'),
        ("id >", ARGUMENT, "at position 5"),
        ("id = 1 2", ARGUMENT, "at position 8"),
        ("id = 1; id = 2", ARGUMENT, "at position 9"),
        ("word = 'open", ARGUMENT, "at position 8"),
        ("", ARGUMENT, "at position 1"),
        ("flag AND word > 5", TYPE, "at position 10: text and an integer"),
        ("us > 2024-01-31", TYPE, "a timestamp and an integer have no type in common. A date goes in quotes"),
        ('word LIKE "%a%"', ARGUMENT, "'single' ones for text"),
        ("word RLIKE 'a'", UNSUPPORTED, "write regexp_matches"),
        ("flag && flag", ARGUMENT, "joined by AND"),
        ("WHERE ords = 1", ARGUMENT, 'at position 7: there is no column "ords"; the nearest are "Two Words"'),
        ("day = '2024-02-30'", TYPE, "can't be read as a date"),
        ("word", TYPE, "a condition is needed"),
        ("flag AND word ~ '('", PATTERN, "at position 10"),
        ("flag OR sqrt(id) > 2", UNSUPPORTED, "at position 9: the function sqrt"),
        ("flag OR f64 % 2 = 1 OR id IN (SELECT 1)", UNSUPPORTED, "at position"),
        ("list = 1", UNSUPPORTED, "IS NULL"),
        ("day + INTERVAL 1 month > day", UNSUPPORTED, "months"),
        ("(" * 100 + "flag" + ")" * 100, LIMIT, "64 levels"),
        ("id" + " + 1" * 200_000 + " > 0", LIMIT, "64 levels"),
        ("id" + "::int" * 200_000, LIMIT, "64 levels"),
        ("id" + " IS NULL" * 100_000, LIMIT, "64 levels"),
        ("position(" * 60, ARGUMENT, "at position"),  # The parser backtracks at each level.
        ("flag" + " " * 2**20, LIMIT, "1048576"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refusal_has_its_place_and_cause(library, files, clause, status, words):
    with pytest.raises(ScanError) as refusal:
        library.scan(files["pyarrow"], clause)
    assert words in str(refusal.value)
    assert refusal.value.status == status


def test_long_chains_and_lists(library, files):
    wanted = list(range(0, 5000, 3))
    assert found(library, files["duckdb"], " OR ".join(f"id = {n}" for n in range(0, 30_000, 3))) == wanted
    assert found(library, files["duckdb"], f"id IN ({', '.join(map(str, range(0, 60_000, 3)))})") == wanted
