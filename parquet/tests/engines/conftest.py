"""BITSIEVE_PARQUET_BUILD names the folder that has the library and the command. `parquet/run` sets it."""

import os
import sys
from pathlib import Path

import duckdb
import pytest

sys.path.append(str(Path(__file__).parents[2] / "examples"))

import tables
from bitsieve_parquet import Library


@pytest.fixture(scope="session")
def built():
    return Path(os.environ["BITSIEVE_PARQUET_BUILD"]).resolve()


@pytest.fixture(scope="session")
def library(built):
    return Library(built / ("libbitsieve_parquet" + (".dylib" if sys.platform == "darwin" else ".so")))


@pytest.fixture(scope="session")
def duck():
    connection = duckdb.connect(config={"threads": 1})
    connection.execute("SET TimeZone = 'UTC'")
    return connection


@pytest.fixture(scope="session")
def files(tmp_path_factory, duck):
    return tables.write_all(tmp_path_factory.mktemp("writers"), duck)
