package dev.bitsieve.bench;

import dev.bitsieve.Bitsieve;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/** Times whole queries on one core with the extension off and on, in alternating blocks. */
public final class Queries {
  private static final int MIN_BLOCKS = 5;
  private static final int MAX_BLOCKS = 41;

  private record Block(double stock, double ours, double filtering) {}

  private record Run(double millis, double filtering) {}

  private final SparkSession spark;
  private final double secondsPerQuery;

  private Queries(SparkSession spark, double secondsPerQuery) {
    this.spark = spark;
    this.secondsPerQuery = secondsPerQuery;
  }

  /**
   * Takes the folder of TPC-H Parquet files, a regex of query names, seconds for each, and
   * optionally a web server's log.
   */
  public static void main(String[] args) throws IOException {
    Path data = Path.of(args[0]).toAbsolutePath();
    Pattern wanted = Pattern.compile(args[1]);
    Path log = args.length > 3 ? Path.of(args[3]) : null;
    List<Query> chosen =
        Query.ALL.stream()
            .filter(query -> wanted.matcher(query.name()).find())
            .filter(query -> log != null || !query.table().startsWith("log"))
            .toList();
    try (SparkSession spark = start(data)) {
      Tables tables = new Tables(spark, data, log);
      Queries queries = new Queries(spark, Double.parseDouble(args[2]));
      tables.register("orders");
      chosen.stream().map(Query::table).distinct().forEach(tables::register);
      queries.warmUp();
      System.out.printf("Back end %s, Spark %s%n%n", Bitsieve.backend(), spark.version());
      System.out.println(
          "| query | stock, ms | bitsieve | of it filtering | speed-up | quartiles | blocks |");
      System.out.println("|---|--:|--:|--:|--:|--:|--:|");
      chosen.forEach(queries::race);
    }
  }

  private static SparkSession start(Path data) {
    return SparkSession.builder()
        .master("local[1]")
        .config(
            "spark.sql.extensions",
            "io.delta.sql.DeltaSparkSessionExtension,dev.bitsieve.spark.BitsieveExtensions")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.lake.type", "hadoop")
        .config("spark.sql.catalog.lake.warehouse", data.resolve("iceberg").toString())
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.sql.shuffle.partitions", 1)
        // Queries name this folder as ${data}.
        .config("data", data.toString())
        // Each file is a task.
        .config("spark.sql.files.openCostInBytes", "128m")
        .getOrCreate();
  }

  /** Gives the compiler a start on Spark's planner and scheduler, which every query shares. */
  private void warmUp() {
    for (int run = 0; run < 30; run++) {
      run("SELECT count(*) FROM orders WHERE o_orderkey < 100", run % 2 == 0);
    }
  }

  private void race(Query query) {
    check(query);
    List<Block> blocks = new ArrayList<>();
    long deadline = System.nanoTime() + (long) (secondsPerQuery * 1e9);
    while (blocks.size() < MIN_BLOCKS
        || (blocks.size() < MAX_BLOCKS && System.nanoTime() < deadline)) {
      blocks.add(block(query.sql(), blocks.size() % 2 == 0));
    }
    ToDoubleFunction<Block> speedUp = block -> block.stock / block.ours;
    System.out.printf(
        "| %s | %.0f | %.0f | %s | %.2f | %.2f to %.2f | %d |%n",
        query.name(),
        quantile(blocks, Block::stock, 0.5),
        quantile(blocks, Block::ours, 0.5),
        query.isWide() ? "" : String.format("%.0f", quantile(blocks, Block::filtering, 0.5)),
        quantile(blocks, speedUp, 0.5),
        quantile(blocks, speedUp, 0.25),
        quantile(blocks, speedUp, 0.75),
        blocks.size());
  }

  /** Checks that both give one answer and that ours runs. This also compiles the query's code. */
  private void check(Query query) {
    String sql =
        query.isWide() ? "SELECT bit_xor(hash(*)) FROM (" + query.sql() + ")" : query.sql();
    List<Row> stock = plan(sql, false).collectAsList();
    Dataset<Row> ours = plan(sql, true);
    if (!stock.equals(ours.collectAsList())) {
      throw new IllegalStateException("the answers differ: " + query.name());
    }
    if (ours.queryExecution().executedPlan().toString().contains("Bitsieve")
        != sql.contains("WHERE")) {
      throw new IllegalStateException("the extension did not take: " + query.name());
    }
  }

  private Block block(String sql, boolean stockFirst) {
    Run first = run(sql, !stockFirst);
    Run second = run(sql, stockFirst);
    Run ours = stockFirst ? second : first;
    return new Block((stockFirst ? first : second).millis, ours.millis, ours.filtering);
  }

  /** Collects an aggregate's rows. Whole rows are built and thrown away. */
  private Run run(String sql, boolean enabled) {
    long start = System.nanoTime();
    Dataset<Row> result = plan(sql, enabled);
    if (Query.isWide(sql)) {
      result.write().format("noop").mode("append").save();
      return new Run((System.nanoTime() - start) / 1e6, Double.NaN);
    }
    result.collectAsList();
    double millis = (System.nanoTime() - start) / 1e6;
    return new Run(millis, filterNanos(result.queryExecution().executedPlan()) / 1e6);
  }

  private Dataset<Row> plan(String sql, boolean enabled) {
    spark.conf().set("spark.bitsieve.enabled", enabled);
    return spark.sql(sql);
  }

  private static long filterNanos(SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return filterNanos(adaptive.executedPlan());
    }
    if (node instanceof QueryStageExec stage) {
      return filterNanos(stage.plan());
    }
    if (node.nodeName().equals("BitsieveFilter")) {
      return node.metrics().apply("filterTime").value();
    }
    return node.children().isEmpty() ? 0 : filterNanos(node.children().head());
  }

  private static double quantile(List<Block> blocks, ToDoubleFunction<Block> figure, double share) {
    double[] sorted = blocks.stream().mapToDouble(figure).toArray();
    Arrays.sort(sorted);
    double rank = share * (sorted.length - 1);
    return (sorted[(int) Math.floor(rank)] + sorted[(int) Math.ceil(rank)]) / 2;
  }
}
