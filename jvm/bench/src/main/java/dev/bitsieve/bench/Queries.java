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

/** Times whole queries on one core with the extension off and on, in alternating blocks. */
public final class Queries {
  private static final int MIN_BLOCKS = 5;
  private static final int MAX_BLOCKS = 21;

  private record Block(double stock, double ours, double scan) {}

  private final SparkSession spark;
  private final double secondsPerQuery;

  private Queries(SparkSession spark, double secondsPerQuery) {
    this.spark = spark;
    this.secondsPerQuery = secondsPerQuery;
  }

  /** Takes the folder of TPC-H Parquet files, a regex of query names, and seconds for each. */
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = start(Path.of(args[0]))) {
      Queries queries = new Queries(spark, Double.parseDouble(args[2]));
      Pattern wanted = Pattern.compile(args[1]);
      queries.warmUp();
      System.out.printf("Back end %s, Spark %s%n%n", Bitsieve.backend(), spark.version());
      System.out.println(
          "| query | stock, ms | bitsieve | speed-up | quartiles | x scan alone | blocks |");
      System.out.println("|---|--:|--:|--:|--:|--:|--:|");
      Query.ALL.stream()
          .filter(query -> wanted.matcher(query.name()).find())
          .forEach(queries::race);
    }
  }

  private static SparkSession start(Path data) {
    SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.sql.extensions", "dev.bitsieve.spark.BitsieveExtensions")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 1)
            .getOrCreate();
    for (String table : List.of("orders", "lineitem")) {
      spark
          .read()
          .parquet(data.resolve(table + ".parquet").toString())
          .createOrReplaceTempView(table);
    }
    String orc = data.resolve("orders.orc").toString();
    spark.table("orders").write().mode("ignore").orc(orc);
    spark.read().orc(orc).createOrReplaceTempView("orc");
    return spark;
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
      blocks.add(block(query, blocks.size() % 2 == 0));
    }
    ToDoubleFunction<Block> speedUp = block -> block.stock / block.ours;
    System.out.printf(
        "| %s | %.0f | %.0f | %.2f | %.2f to %.2f | %s | %d |%n",
        query.name(),
        quantile(blocks, Block::stock, 0.5),
        quantile(blocks, Block::ours, 0.5),
        quantile(blocks, speedUp, 0.5),
        quantile(blocks, speedUp, 0.25),
        quantile(blocks, speedUp, 0.75),
        query.scan() == null
            ? ""
            : String.format("%.2f", quantile(blocks, block -> block.ours / block.scan, 0.5)),
        blocks.size());
  }

  /** Checks that both give one answer and that ours runs. This also compiles the query's code. */
  private void check(Query query) {
    String sql =
        Query.isWide(query.sql())
            ? "SELECT bit_xor(hash(*)) FROM (" + query.sql() + ")"
            : query.sql();
    if (!run(sql, false).equals(run(sql, true))) {
      throw new IllegalStateException("the answers differ: " + sql);
    }
    boolean planned =
        spark.sql(sql).queryExecution().executedPlan().toString().contains("Bitsieve");
    if (planned != sql.contains("WHERE")) {
      throw new IllegalStateException("the extension did not take: " + sql);
    }
  }

  private Block block(Query query, boolean stockFirst) {
    double first = stockFirst ? millis(query.sql(), false) : millis(query.scan(), false);
    double ours = millis(query.sql(), true);
    double last = stockFirst ? millis(query.scan(), false) : millis(query.sql(), false);
    return stockFirst ? new Block(first, ours, last) : new Block(last, ours, first);
  }

  private double millis(String sql, boolean enabled) {
    if (sql == null) {
      return Double.NaN;
    }
    long start = System.nanoTime();
    run(sql, enabled);
    return (System.nanoTime() - start) / 1e6;
  }

  /** Returns an aggregate's rows. Whole rows are built and thrown away. */
  private List<Row> run(String sql, boolean enabled) {
    spark.conf().set("spark.bitsieve.enabled", enabled);
    Dataset<Row> result = spark.sql(sql);
    if (!Query.isWide(sql)) {
      return result.collectAsList();
    }
    result.write().format("noop").mode("append").save();
    return List.of();
  }

  private static double quantile(List<Block> blocks, ToDoubleFunction<Block> figure, double share) {
    double[] sorted = blocks.stream().mapToDouble(figure).toArray();
    Arrays.sort(sorted);
    double rank = share * (sorted.length - 1);
    return (sorted[(int) Math.floor(rank)] + sorted[(int) Math.ceil(rank)]) / 2;
  }
}
