"""Whole engines on one thread, as references: DuckDB, Polars and Arrow C++ beside bitsieve, all called from Python."""
