"""Whole engines on one thread, as references: DuckDB, ClickHouse, Polars and Arrow C++, all called from Python."""
