"""Times the Parquet scan beside four engines, on TPC-H's lineitem and a web server's log as each writer writes them."""
