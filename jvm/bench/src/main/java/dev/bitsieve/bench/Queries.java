package dev.bitsieve.bench;

import dev.bitsieve.Bitsieve;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Times whole queries on one core with the extension off and on, in alternating blocks. */
public final class Queries {
  private static final int MIN_BLOCKS = Integer.getInteger("blocks", 5);
  private static final int MAX_BLOCKS = 41;

  /** With Comet's jar on the class path, it races stock Spark in bitsieve's place. */
  private static final boolean WITH_COMET =
      Queries.class.getResource("/org/apache/spark/CometPlugin.class") != null;

  private record Block(Cost stock, Cost ours) {}

  private final SparkSession spark;
  private final Meter meter;
  private final double secondsPerQuery;

  private Queries(SparkSession spark, double secondsPerQuery) {
    this.spark = spark;
    this.meter = new Meter(spark);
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
        Stream.concat(Query.ALL.stream(), Query.tpch().stream())
            .filter(query -> wanted.matcher(query.name()).find())
            .filter(query -> log != null || !query.table().startsWith("log"))
            .toList();
    try (SparkSession spark = start(data)) {
      Tables tables = new Tables(spark, data, log);
      Queries queries = new Queries(spark, Double.parseDouble(args[2]));
      Tables.TPCH.forEach(tables::register);
      chosen.stream().map(Query::table).distinct().forEach(tables::register);
      queries.warmUp();
      String name = WITH_COMET ? "Comet" : "bitsieve";
      System.out.printf("Back end %s, Spark %s%n%n", Bitsieve.backend(), spark.version());
      System.out.printf(
          "| query | task CPU, ms | %s | speed-up | all CPU | %1$s | speed-up"
              + " | elapsed | %1$s | speed-up |%n|---|%s%n",
          name, "--:|".repeat(9));
      Block total = new Block(Cost.NONE, Cost.NONE);
      for (Query query : chosen) {
        Block block = queries.race(query);
        if (query.isTpch()) {
          total = new Block(total.stock.plus(block.stock), total.ours.plus(block.ours));
        }
      }
      if (chosen.stream().anyMatch(Query::isTpch)) {
        print("those of TPC-H together", total);
      }
    }
  }

  private static SparkSession start(Path data) {
    SparkSession.Builder builder = SparkSession.builder();
    if (WITH_COMET) {
      builder
          .config("spark.plugins", "org.apache.spark.CometPlugin")
          .config(
              "spark.shuffle.manager",
              "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
          .config("spark.memory.offHeap.enabled", true)
          .config("spark.memory.offHeap.size", "2g")
          .config("spark.comet.enabled", false)
          .config("spark.bitsieve.enabled", false);
    }
    return builder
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
        .config("spark.hadoop.fs.slow.impl", SlowFileSystem.class.getName())
        // Or Spark would read no table of 200 columns in batches.
        .config("spark.sql.codegen.maxFields", 250)
        // Queries name this folder as ${data}.
        .config("data", data.toString())
        .getOrCreate();
  }

  /** Gives the compiler a start on Spark's planner and scheduler, which every query shares. */
  private void warmUp() {
    for (int run = 0; run < 30; run++) {
      run("SELECT count(*) FROM orders WHERE o_orderkey < 100", run % 2 == 0);
    }
  }

  private Block race(Query query) {
    query.settings().forEach(spark.conf()::set);
    check(query);
    List<Block> blocks = new ArrayList<>();
    long deadline = System.nanoTime() + (long) (secondsPerQuery * 1e9);
    while (blocks.size() < MIN_BLOCKS
        || (blocks.size() < MAX_BLOCKS && System.nanoTime() < deadline)) {
      boolean stockFirst = blocks.size() % 2 == 0;
      Cost first = run(query.sql(), !stockFirst);
      Cost second = run(query.sql(), stockFirst);
      blocks.add(stockFirst ? new Block(first, second) : new Block(second, first));
    }
    Block medians =
        new Block(
            Cost.median(blocks.stream().map(Block::stock).toList()),
            Cost.median(blocks.stream().map(Block::ours).toList()));
    query.settings().keySet().forEach(spark.conf()::unset);
    print(query.name(), medians);
    return medians;
  }

  private static void print(String name, Block block) {
    List<ToDoubleFunction<Cost>> measures = List.of(Cost::taskCpu, Cost::allCpu, Cost::elapsed);
    StringBuilder line = new StringBuilder("| " + name + " |");
    for (ToDoubleFunction<Cost> measure : measures) {
      double stock = measure.applyAsDouble(block.stock);
      double ours = measure.applyAsDouble(block.ours);
      line.append(String.format(" %.0f | %.0f | %.2f |", stock, ours, stock / ours));
    }
    System.out.println(line);
  }

  /** Checks that both give one answer. This also compiles the query's code. */
  private void check(Query query) {
    String sql =
        Query.isWide(query.sql())
            ? "SELECT bit_xor(hash(*)) FROM (" + query.sql() + ")"
            : query.sql();
    List<Row> stock = plan(sql, false).collectAsList();
    Dataset<Row> ours = plan(sql, true);
    if (!stock.equals(ours.collectAsList())) {
      throw new IllegalStateException("the answers differ: " + query.name());
    }
    // Some of TPC-H's queries have no filter to take.
    boolean taken = ours.queryExecution().executedPlan().toString().contains("Bitsieve");
    if (!WITH_COMET && !query.isTpch() && taken != sql.contains("WHERE")) {
      throw new IllegalStateException("the extension did not take: " + query.name());
    }
  }

  /** Collects an aggregate's rows. Whole rows are built and thrown away. */
  private Cost run(String sql, boolean enabled) {
    return meter.measure(
        () -> {
          Dataset<Row> result = plan(sql, enabled);
          if (Query.isWide(sql)) {
            result.write().format("noop").mode("append").save();
          } else {
            result.collectAsList();
          }
        });
  }

  private Dataset<Row> plan(String sql, boolean enabled) {
    spark.conf().set(WITH_COMET ? "spark.comet.enabled" : "spark.bitsieve.enabled", enabled);
    return spark.sql(sql);
  }
}
