package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Delta and Iceberg tables, on their own jars, before and after rows are deleted. */
@Tag("formats")
class TableFormatsIT {
  private static final String COLUMNS = "id, i, digits, text, word, ascii, label";

  private static final List<String> SEARCHES =
      List.of(
          "text LIKE '%a%b%'",
          "word ILIKE '%k_' OR ascii RLIKE 'spec.al{2}|^a'",
          "i > 5 AND hash(id) > 0 AND instr(text, 'a') > 0 AND label LIKE '%a%'");

  @TempDir Path folder;
  @TempDir Path other;

  @Test
  void delta() throws IOException {
    try (SparkSession spark =
        Sessions.start(
            "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.databricks.delta.snapshotPartitions=1")) {
      create(spark, "t", "delta LOCATION '" + folder + "'", "'delta.enableDeletionVectors' = true");
      assertSearchesRunNatively(spark, "t");
      assertDeletes(spark, "t");
      assertTrue(Outcome.where(spark, "i > 5").plan.toString().contains("is_row_deleted"));
      assertSearchesRunNatively(spark, "t");
      Outcome named =
          Outcome.sameAsSpark(
              spark, "SELECT id, _metadata.file_name FROM t WHERE " + SEARCHES.get(0));
      assertTrue(named.isAllNative(), named.plan.toString());

      // Delta would refuse the values that are too long for these CHAR columns.
      spark
          .table("source")
          .withColumn("code", functions.expr("concat(code, '')"))
          .withColumn("longer", functions.expr("concat(longer, '')"))
          .createOrReplaceTempView("loose");
      spark.sql(
          String.format(
              "CREATE TABLE whole USING delta LOCATION '%s'"
                  + " TBLPROPERTIES ('delta.enableDeletionVectors' = true) AS SELECT * FROM loose",
              other));
      spark.sql("DELETE FROM whole WHERE id % 7 = 3");
      RandomQueriesIT.assertAgree(
          spark, RandomQueriesIT.SEED, RandomQueriesIT.QUERIES / 5, "whole");
    }
  }

  @Test
  void iceberg() throws IOException {
    try (SparkSession spark =
        Sessions.start(
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
            "spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.lake.type=hadoop",
            "spark.sql.catalog.lake.warehouse=" + folder)) {
      for (String format : List.of("parquet", "orc")) {
        String table = "lake.db." + format;
        create(
            spark,
            table,
            "iceberg",
            String.format(
                "'write.format.default' = '%s', 'write.delete.mode' = 'merge-on-read',"
                    + " 'read.%1$s.vectorization.enabled' = true, 'read.%1$s.vectorization.batch-size' = 333,"
                    + " 'write.metadata.metrics.default' = 'counts'",
                format));
        assertSearchesRunNatively(spark, table);
        assertDeletes(spark, table);
        // Iceberg reads ORC a row at a time once it has deletes.
        if (format.equals("parquet")) {
          assertEquals(1, spark.table(table + ".delete_files").limit(1).count());
          assertSearchesRunNatively(spark, table);
        }
      }
    }
  }

  private static void create(SparkSession spark, String table, String provider, String properties) {
    Table.writeOnce(spark);
    Table.read(spark, "parquet").createOrReplaceTempView("source");
    spark.sql(
        String.format(
            "CREATE TABLE %s USING %s PARTITIONED BY (label) TBLPROPERTIES (%s) AS SELECT %s FROM source",
            table, provider, properties, COLUMNS));
  }

  /** The statement's own scan runs on bitsieve too, and must find the right rows' positions. */
  private static void assertDeletes(SparkSession spark, String table) {
    String doomed = "ascii LIKE '%k%b%'";
    List<String> expected =
        new Outcome(spark, "SELECT id FROM " + table + " WHERE (" + doomed + ") IS NOT TRUE", false)
            .rows;
    spark.conf().set(Sessions.ENABLED, true);
    spark.sql("DELETE FROM " + table + " WHERE " + doomed);
    assertTrue(expected.size() < Table.ROWS);
    assertEquals(expected, new Outcome(spark, "SELECT id FROM " + table, true).rows);
  }

  private static void assertSearchesRunNatively(SparkSession spark, String table) {
    for (String filter : SEARCHES) {
      Outcome outcome =
          Outcome.sameAsSpark(spark, "SELECT id, word FROM " + table + " WHERE " + filter);
      assertFalse(outcome.rows.isEmpty(), filter);
      assertEquals(outcome.rows.size(), outcome.total("numOutputRows"), outcome.plan.toString());
      assertTrue(outcome.total("numSparkRows") < Table.ROWS / 4, filter);
    }
    Outcome.endsAsInSpark(
        spark, "SELECT id FROM " + table + " WHERE int(digits) > 3 AND text LIKE '%a%b%'");
  }
}
