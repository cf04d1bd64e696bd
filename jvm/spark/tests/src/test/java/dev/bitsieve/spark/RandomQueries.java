package dev.bitsieve.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes whole queries, and settings to run them under. Each query's rows are determined. */
final class RandomQueries {
  /** A view of the {@link #NUMBERS}, cached. Spark reads no other cache in batches. */
  static final String CACHED = "cached";

  static final String[] NUMBERS = {"id", "flag", "y", "i", "j", "l", "d", "big"};

  private final Random random;
  private final RandomFilters filters;
  private final Map<String, String[]> columns;
  private final List<String> tables;

  /**
   * @param tables the views to draw from. All but {@link #CACHED} have {@link Table}'s columns
   * @param columns each view's columns
   */
  RandomQueries(long seed, List<String> tables, Map<String, String[]> columns) {
    random = new Random(seed);
    filters = new RandomFilters(random.nextLong());
    this.tables = tables;
    this.columns = columns;
  }

  /** Every setting that varies, as "key=value". */
  List<String> settings() {
    int code = random.nextInt(12);
    return List.of(
        "spark.sql.adaptive.enabled=" + (random.nextInt(3) > 0),
        "spark.bitsieve.scan.enabled=" + (random.nextInt(10) > 0),
        "spark.bitsieve.verify=" + pick("0", "0", "0", "0.3"),
        "spark.sql.ansi.enabled=" + random.nextBoolean(),
        "spark.sql.codegen.wholeStage=" + (code != 0),
        "spark.sql.codegen.hugeMethodLimit=" + (code == 1 ? 1 : 65535),
        "spark.sql.codegen.factoryMode=" + (code == 2 ? "NO_CODEGEN" : "FALLBACK"),
        "spark.sql.columnVector.offheap.enabled=" + (random.nextInt(5) == 0),
        "spark.sql.autoBroadcastJoinThreshold=" + pick("-1", "10MB"),
        "spark.sql.files.maxPartitionBytes=" + pick("128MB", "128MB", "128MB", "90000"),
        "spark.sql.files.openCostInBytes=1000",
        "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold="
            + pick("0", "10GB"),
        // Spark fails by itself when it pushes an IN list with a NULL into ORC.
        "spark.sql.orc.filterPushdown=false");
  }

  String query() {
    String rows = rows();
    switch (random.nextInt(24)) {
      case 0:
      case 1:
        return "SELECT count(*), sum(id), sum(v) FROM " + rows;
      case 2:
        return "SELECT i, count(*), max(v) FROM " + rows + " GROUP BY i";
      case 3:
        return "SELECT id, v FROM " + rows + " ORDER BY v, id" + pick("", " LIMIT 7");
      case 4:
        return "SELECT count(*) FROM (SELECT * FROM " + rows + " LIMIT " + pick("1", "400") + ")";
      case 5:
        return "SELECT * FROM " + rows + " LIMIT " + pick("1", "400");
      case 6:
        String join = pick(" JOIN ", " JOIN ", " LEFT JOIN ", " SEMI JOIN ", " ANTI JOIN ");
        return "SELECT count(*), sum(a.v) FROM " + rows + " a" + join + rows() + " b USING (id)";
      case 7:
        return "SELECT * FROM " + rows + pick(" UNION ALL ", " UNION ") + "SELECT * FROM " + rows();
      case 8:
        return "SELECT id, sum(v) OVER (PARTITION BY i ORDER BY id) FROM " + rows;
      case 9:
        return "SELECT id, v FROM " + rows + " WHERE id IN (SELECT id + 1 FROM " + rows() + ")";
      case 10:
        return "SELECT /*+ COALESCE(1) */ id, v FROM " + rows;
      case 11:
        return twoCounts(rows, rows);
      case 12:
        // These differ only in their filters, so neither exchange may stand for the other.
        String table = table();
        String select = "(SELECT i, id v FROM " + table + " WHERE ";
        return twoCounts(select + filter(table) + ")", select + filter(table) + ")");
      case 13:
      case 14:
      case 15:
        // With every column read, no projection stands above the filter.
        String whole = table();
        return "SELECT sum(hash(string(struct(*)))) FROM " + whole + " WHERE " + filter(whole);
      case 16:
      case 17:
        // Spark 4 generates one function for all of such a union, and starts its inputs early.
        String first = table();
        String waiting = first + " WHERE " + withSubquery(first, random.nextInt(Table.ROWS));
        return "SELECT id FROM " + waiting + " UNION ALL SELECT id FROM " + rows;
      case 18:
        // Adaptive execution plans the aggregate again, above both our filter and Spark's.
        String counted = table();
        String both = numberTest(counted) + " AND " + sparksOwn();
        return "SELECT sum(id) FROM " + counted + " WHERE " + both;
      default:
        return "SELECT * FROM " + rows;
    }
  }

  private static String twoCounts(String first, String second) {
    String count = "SELECT i, count(*), sum(v) FROM %s GROUP BY i";
    return String.format(count + " UNION ALL " + count, first, second);
  }

  /** A filtered table, as its `id`, its `i`, and a hash `v` of some other columns. */
  private String rows() {
    String table = table();
    List<String> values = new ArrayList<>();
    for (int count = 1 + random.nextInt(4); count > 0; count--) {
      values.add(pick(columns.get(table)));
    }
    // As text, a null differs from any value, and a map has a hash.
    String hash = "hash(string(struct(" + String.join(", ", values) + ")))";
    return "(SELECT id, i, " + hash + " v FROM " + table + " WHERE " + filter(table) + ")";
  }

  private String filter(String table) {
    List<String> conjuncts = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      boolean onNumbers = table.equals(CACHED) || random.nextBoolean();
      conjuncts.add(onNumbers ? numberTest(table) : filters.conjunct());
    }
    // A filter of Spark's then stands above ours.
    if (random.nextInt(3) == 0) {
      conjuncts.add(sparksOwn());
    }
    return String.join(" AND ", conjuncts);
  }

  private String numberTest(String table) {
    int id = random.nextInt(Table.ROWS);
    int small = random.nextInt(21) - 10;
    switch (random.nextInt(12)) {
      case 0:
        return sparksOwn();
      case 1:
        return withSubquery(table, id);
      case 2:
        return pick("10 / i > 1", "big + 1 > j", "(i = 0 OR 10 / i > 1)");
      case 3:
        return "id BETWEEN " + id + " AND " + (id + random.nextInt(700));
      case 4:
        return pick("flag", "(i > 0 OR j > 0)", "i <> j", "d < 1", "l IS NULL");
      case 5:
      case 6:
        return "id" + pick(" > ", " < ") + id;
      default:
        return pick("i", "j", "y", "l") + pick(" > ", " < ", " <> ") + small;
    }
  }

  private static String withSubquery(String table, int id) {
    return "id <= (SELECT max(id) FROM " + table + " WHERE id < " + id + ")";
  }

  private String sparksOwn() {
    return pick("sqrt(id) < 60", "hash(id) % 3 = 0", "sin(l) > 0", "pmod(i, j) > 1");
  }

  private String table() {
    return tables.get(random.nextInt(tables.size()));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
