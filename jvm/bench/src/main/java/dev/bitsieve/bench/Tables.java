package dev.bitsieve.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The tables that the queries read. Each is written beside TPC-H's when it is first needed. */
record Tables(SparkSession spark, Path data, Path accessLog) {
  static final List<String> TPCH =
      List.of("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier");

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
      case "russian" -> text(name, "ошибка сервера ");
      case "greek" -> text(name, "ΜΗΝΥΜΑ ΣΦΆΛΜΑΤΟΣ ");
      case "small" -> keys(name, 40);
      case "many" -> keys(name, 2000);
      case "wide" -> stored(name, "parquet", wide());
      case "slow" -> slow("lineitem");
      case "slow_wide" -> slow("wide");
      // TPC-H, as Spark writes it.
      default ->
          stored(
              name,
              "parquet",
              spark
                  .read()
                  .parquet(data.resolve("generated/" + name + ".parquet").toString())
                  .coalesce(1));
    };
  }

  private Dataset<Row> text(String name, String words) {
    return stored(
        name,
        "parquet",
        spark
            .range(400_000)
            .selectExpr(
                "concat(repeat('" + words + "', 6), id) s",
                "id % 200 k",
                "named_struct('k', id % 200) r"));
  }

  private Dataset<Row> keys(String name, int files) {
    return stored(name, "parquet", spark.range(0, 40_000, 1, files).selectExpr("'key ' || id key"));
  }

  private Dataset<Row> wide() {
    return spark
        .range(100_000)
        .selectExpr(
            IntStream.range(0, 200)
                .mapToObj(column -> "pmod(hash(id + " + column + "), 100000) c" + column)
                .toArray(String[]::new));
  }

  private Dataset<Row> slow(String name) {
    return spark
        .read()
        .schema(open(name).schema())
        .parquet("slow://" + data.resolve(name + ".parquet"));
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
