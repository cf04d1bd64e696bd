"""usage: try_pyspark.py JAR FOLDER. Runs a filter through the Spark extension, on a file that it writes in FOLDER."""

import sys

from pyspark.sql import SparkSession


def main(jar: str, folder: str) -> None:
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.warehouse.dir", f"{folder}/warehouse")
        .config("spark.jars", jar)
        .config("spark.sql.extensions", "dev.bitsieve.spark.BitsieveExtensions")
        .getOrCreate()
    )
    path = f"{folder}/pages.parquet"
    spark.range(10_000).selectExpr("id", "concat('/item/', id, '/view') AS url").write.parquet(path)
    query = spark.read.parquet(path).where("url LIKE '%/12_4%view'")
    found = sorted(row.id for row in query.collect())
    plan = query._jdf.queryExecution().executedPlan().toString()
    version = spark.version
    spark.stop()

    if "inScan" not in plan:
        sys.exit(f"The filter did not run in bitsieve's scan:\n{plan}")
    if found != list(range(1204, 1300, 10)):
        sys.exit(f"wrong rows: {found}")
    print(f"passed on Spark {version}")


main(*sys.argv[1:])
