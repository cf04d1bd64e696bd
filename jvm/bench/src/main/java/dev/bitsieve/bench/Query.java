package dev.bitsieve.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A query to time, on one of the {@link Tables}. */
record Query(String name, String table, String sql, Map<String, String> settings) {
  private static final String TPCH = "TPC-H Q";

  private static final String Q6 =
      """
      l_shipdate >= date'1994-01-01' AND l_shipdate < date'1995-01-01'
        AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""";

  /** A few dozen rows, where no statistics help. */
  private static final String NEEDLE = "l_partkey = 77777";

  /** Spark adds a Bloom filter only to a shuffled join with a scan of over 10 GB. */
  private static final Map<String, String> BLOOM_FILTERS =
      Map.of(
          "spark.sql.autoBroadcastJoinThreshold", "-1",
          "spark.sql.optimizer.runtime.bloomFilter.creationSideThreshold", "1GB",
          "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "0");

  private static final String BLOOM_JOIN =
      "SELECT count(*) FROM lineitem JOIN part ON l_partkey = p_partkey WHERE p_size = 7 AND p_brand = 'Brand#23'";

  private static final String IMAGES = "line LIKE '%GET %.png%Chrome%'";

  private static final String LONG_LIST =
      IntStream.range(0, 5000)
          .mapToObj(member -> "'key " + member * 7 + "'")
          .collect(Collectors.joining(", ", "key IN (", ")"));

  static final List<Query> ALL =
      List.of(
          count("log", IMAGES),
          count("log: that after `int(status) >= 200`", "log", "int(status) >= 200 AND " + IMAGES),
          count("log: that after `int(status) >= 210`", "log", "int(status) >= 210 AND " + IMAGES),
          // A view hides the column.
          new Query(
              "log: that with `_metadata`",
              "log",
              "SELECT sum(length(_metadata.file_name)) FROM parquet.`${data}/log.parquet` WHERE "
                  + IMAGES),
          count("log: that on Delta, with deletion vectors", "log_delta", IMAGES),
          count("log: that on Iceberg", "log_iceberg", IMAGES),
          count("log: `RLIKE 'Googlebot\\|bingbot'`", "log", "line RLIKE 'Googlebot|bingbot'"),
          count("log", "line RLIKE 'Chrome/3[0-2][.][0-9]+'"),
          count("log", "instr(line, 'Googlebot') > 0"),
          count("log", "upper(line) LIKE '%GOOGLEBOT%'"),
          count("log", "substring(line, 1, 9) = '192.0.2.1'"),
          count("log: Iceberg, `status LIKE '%04%'`", "log_iceberg", "status LIKE '%04%'"),
          count("russian", "s ILIKE '%сервер%'"),
          count("russian", "s LIKE '%сер_ер%'"),
          count("russian", "length(s) > 95"),
          count("russian", "r.k = 7 AND s ILIKE '%сервер%'"),
          count("russian", "r.k = 7 AND s LIKE '%сер_ер%'"),
          count("russian", "k = (SELECT max(k) FROM russian) AND s ILIKE '%сервер%'"),
          count("russian", "pmod(k, 200) = 7 AND s ILIKE '%сервер%'"),
          fortyTasks("small: 5,000 strings in an `IN`, 40 tasks", LONG_LIST),
          fortyTasks("small: `=`, 40 tasks", "key = 'key 77'"),
          count("orders: Q13's filter", "orders", "o_comment NOT LIKE '%special%requests%'"),
          count("orders", "o_comment LIKE '%spec_al%'"),
          count("orders", "o_comment LIKE '%special%'"),
          count("orders", "o_comment ILIKE '%SPECIAL%'"),
          count(
              "orders: `LIKE ANY` of four words",
              "orders",
              "o_comment LIKE ANY ('%special%', '%dolphins%', '%warthogs%', '%sheaves%')"),
          count("orders", "o_comment LIKE 'fur%'"),
          count("orders", "o_clerk LIKE '%00_1%'"),
          count("orders", "year(o_orderdate) = 1995"),
          count("orders", "o_custkey * 2 + o_orderkey > 1000"),
          select("orders: 9 columns, keeps all", "*", "orders", "o_custkey > 0"),
          select("orders: 9 columns, keeps half", "*", "orders", "o_orderstatus = 'F'"),
          select(
              "lineitem: Q1's filter, keeps 99%",
              "sum(l_linenumber)", "lineitem", "l_shipdate <= date'1998-09-02'"),
          select("scan: a needle, every column", "*", "lineitem", NEEDLE),
          select("scan: one order, every column", "*", "lineitem", "l_orderkey = 3000001"),
          select("scan: 200 columns, keeps all", "*", "wide", "c0 >= 0"),
          select("scan: 200 columns, keeps 1%", "*", "wide", "c0 < 1000"),
          count("scan: 2,000 small files", "many", "key LIKE '%77%'"),
          select("scan: Q6 at 20 ms a read", "sum(l_extendedprice * l_discount)", "slow", Q6),
          select("scan: one order at 20 ms a read", "*", "slow", "l_orderkey = 3000001"),
          select("scan: keeps all at 20 ms a read", "*", "slow_wide", "c0 >= 0"),
          count(
              "scan: Greek `ILIKE` after a struct's field",
              "greek",
              "r.k = 7 AND s ILIKE '%σφάλματος%'"),
          new Query("scan: a join's Bloom filter", "lineitem", BLOOM_JOIN, BLOOM_FILTERS),
          new Query(
              "scan: that as Spark's reader gives it",
              "lineitem",
              BLOOM_JOIN,
              with(BLOOM_FILTERS, "spark.bitsieve.scan.enabled", "false")),
          count(
              "lineitem: Q12's filter",
              "lineitem",
              """
              l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate
                AND l_shipdate < l_commitdate
                AND l_receiptdate >= date'1994-01-01' AND l_receiptdate < date'1995-01-01'"""),
          count("lineitem", "l_partkey > 0"),
          count("lineitem", "l_suppkey = 77"),
          count("orc", "o_comment LIKE '%special%'"),
          count("orc", "o_orderdate > date'1990-01-01'"),
          count("orc", "o_orderpriority = '5-LOW'"),
          count("cached", "l_partkey > 100000"),
          count("cached", "l_linenumber = 7"),
          new Query("noise: no filter", "lineitem", "SELECT sum(l_partkey) FROM lineitem"));

  Query(String name, String table, String sql) {
    this(name, table, sql, Map.of());
  }

  /** The 22 queries, as Spark's own tests have them. */
  static List<Query> tpch() throws IOException {
    List<Query> queries = new ArrayList<>();
    for (int number = 1; number <= 22; number++) {
      try (InputStream text = Query.class.getResourceAsStream("/tpch/q" + number + ".sql")) {
        queries.add(new Query(TPCH + number, "lineitem", new String(text.readAllBytes(), UTF_8)));
      }
    }
    return queries;
  }

  private static Map<String, String> with(Map<String, String> settings, String key, String value) {
    Map<String, String> more = new HashMap<>(settings);
    more.put(key, value);
    return more;
  }

  private static Query fortyTasks(String name, String filter) {
    Map<String, String> taskForEachFile = Map.of("spark.sql.files.openCostInBytes", "128m");
    return new Query(name, "small", count("small", filter).sql, taskForEachFile);
  }

  private static Query count(String table, String filter) {
    return count(table + ": `" + filter + "`", table, filter);
  }

  private static Query count(String name, String table, String filter) {
    return select(name, "count(*)", table, filter);
  }

  private static Query select(String name, String columns, String table, String filter) {
    return new Query(name, table, "SELECT " + columns + " FROM " + table + " WHERE " + filter);
  }

  boolean isTpch() {
    return name.startsWith(TPCH);
  }

  static boolean isWide(String sql) {
    return sql.startsWith("SELECT * ");
  }
}
