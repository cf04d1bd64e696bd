package dev.bitsieve.bench;

import java.util.List;

/**
 * A query to time.
 *
 * @param scan a query that reads the same column and tests nothing, or null
 */
record Query(String name, String sql, String scan) {
  private static final String Q13 = "o_comment NOT LIKE '%special%requests%'";

  static final List<Query> ALL =
      List.of(
          text("Q13's filter", "o_comment", Q13),
          text("`LIKE '%spec_al%'`", "o_comment", "o_comment LIKE '%spec_al%'"),
          text("`LIKE '%special%'`", "o_comment", "o_comment LIKE '%special%'"),
          text("`LIKE '%x%'`", "o_comment", "o_comment LIKE '%x%'"),
          text("`ILIKE '%SPECIAL%'`", "o_comment", "o_comment ILIKE '%SPECIAL%'"),
          text(
              "`LIKE ANY` of four words",
              "o_comment",
              "o_comment LIKE ANY ('%special%', '%dolphins%', '%warthogs%', '%sheaves%')"),
          text("`LIKE 'fur%'`", "o_comment", "o_comment LIKE 'fur%'"),
          text("`NOT LIKE '%@%'`, keeps all", "o_comment", "o_comment NOT LIKE '%@%'"),
          text("`o_clerk LIKE '%00_1%'`, a dictionary", "o_clerk", "o_clerk LIKE '%00_1%'"),
          other(
              "Q1's filter, keeps 99%",
              "SELECT sum(l_linenumber) FROM lineitem WHERE l_shipdate <= date'1998-09-02'"),
          other(
              "Q6",
              """
              SELECT sum(l_extendedprice * l_discount) FROM lineitem
              WHERE l_shipdate >= date'1994-01-01' AND l_shipdate < date'1995-01-01'
                AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"""),
          other(
              "Q12's filter",
              """
              SELECT count(*) FROM lineitem
              WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate
                AND l_shipdate < l_commitdate
                AND l_receiptdate >= date'1994-01-01' AND l_receiptdate < date'1995-01-01'"""),
          other("`l_partkey > 0`, keeps all", "SELECT count(*) FROM lineitem WHERE l_partkey > 0"),
          other("`l_suppkey = 77`", "SELECT count(*) FROM lineitem WHERE l_suppkey = 77"),
          other("9 columns, keeps all", "SELECT * FROM orders WHERE o_custkey > 0"),
          other("9 columns, keeps half", "SELECT * FROM orders WHERE o_orderstatus = 'F'"),
          other(
              "ORC: `LIKE '%special%'`",
              "SELECT count(*) FROM orc WHERE o_comment LIKE '%special%'"),
          other(
              "ORC: a date, keeps all",
              "SELECT count(*) FROM orc WHERE o_orderdate > date'1990-01-01'"),
          other(
              "ORC: `=` on a dictionary",
              "SELECT count(*) FROM orc WHERE o_orderpriority = '5-LOW'"),
          other("noise: no filter", "SELECT sum(l_suppkey) FROM lineitem"));

  private static Query text(String name, String column, String filter) {
    return new Query(
        "text: " + name,
        "SELECT count(*) FROM orders WHERE " + filter,
        "SELECT count(" + column + ") FROM orders");
  }

  private static Query other(String name, String sql) {
    return new Query(name, sql, null);
  }

  static boolean isWide(String sql) {
    return sql.startsWith("SELECT * ");
  }
}
