package dev.bitsieve.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The tables that the queries read. Each is written beside TPC-H's when it is first needed. */
record Tables(SparkSession spark, Path data, Path accessLog) {
  private static final int LOG_LINES = 200_000;

  /** Makes a view of this name. */
  void register(String name) {
    open(name).createOrReplaceTempView(name);
  }

  private Dataset<Row> open(String name) {
    return switch (name) {
      case "orc" -> stored(name, "orc", open("orders"));
      case "cached" -> open("lineitem").select("l_partkey", "l_linenumber").cache();
      case "log" -> log();
      case "log_delta" -> delta();
      case "log_iceberg" -> iceberg();
      case "russian" ->
          stored(
              name,
              "parquet",
              spark
                  .range(400_000)
                  .selectExpr(
                      "concat(repeat('ошибка сервера ', 6), id) s",
                      "id % 200 k",
                      "named_struct('k', id % 200) r"));
      case "small" ->
          stored(name, "parquet", spark.range(0, 40_000, 1, 40).selectExpr("'key ' || id key"));
      default -> spark.read().parquet(data.resolve(name + ".parquet").toString());
    };
  }

  private Dataset<Row> stored(String name, String format, Dataset<Row> rows) {
    String path = data.resolve(name + "." + format).toString();
    rows.write().mode("ignore").format(format).save(path);
    return spark.read().format(format).load(path);
  }

  /** The log is repeated, and each line made distinct, so that no dictionary holds it. */
  private Dataset<Row> log() {
    Dataset<Row> lines = spark.read().text(accessLog.toString());
    Dataset<Row> repeated =
        spark
            .range(LOG_LINES / lines.count() + 1)
            .crossJoin(lines.hint("broadcast"))
            .limit(LOG_LINES)
            .selectExpr(
                "value || ' ' || id line",
                "nullif(regexp_extract(value, '\" ([0-9]{3}) ', 1), '') status");
    return stored("log", "parquet", repeated);
  }

  private Dataset<Row> delta() {
    Path path = data.resolve("log.delta");
    String table = "delta.`" + path + "`";
    if (!Files.exists(path)) {
      register("log");
      spark.sql(
          "CREATE TABLE "
              + table
              + " USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true)"
              + " AS SELECT * FROM log");
      spark.sql("DELETE FROM " + table + " WHERE status = '404'");
    }
    return spark.table(table);
  }

  private Dataset<Row> iceberg() {
    register("log");
    spark.sql("CREATE TABLE IF NOT EXISTS lake.db.log USING iceberg AS SELECT * FROM log");
    return spark.table("lake.db.log");
  }
}
