"""Times the reader of examples/parquet beside three engines, on one file of TPC-H's lineitem."""
