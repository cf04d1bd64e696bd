package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.util.sketch.BloomFilter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** `might_contain` keeps exactly Spark's rows, false positives included. */
@Tag("functions")
class BloomFilterIT {
  private static final List<String> KEYS =
      List.of("id", "y", "l", "narrow", "flag", "instant", "text", "substring(ascii, 2, 20)");

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ofEachTypeAndVersion(boolean scan) throws IOException {
    SparkSession spark = Sessions.open("parquet", "spark.bitsieve.scan.enabled=" + scan);
    // Only Spark's optimizer makes this expression.
    spark
        .sessionState()
        .functionRegistry()
        .createOrReplaceTempFunction(
            "might_contain",
            arguments -> new BloomFilterMightContain(arguments.apply(0), arguments.apply(1)),
            "built-in");
    for (String key : KEYS) {
      String hash = "xxhash64(" + key + ")";
      List<Row> members =
          spark.sql("SELECT DISTINCT " + hash + " h FROM t ORDER BY h").collectAsList();
      for (int version = 1; version <= (spark.version().startsWith("3.") ? 1 : 2); version++) {
        BloomFilter filter = empty(version, 1 + members.size() / 50);
        for (int member = version - 1; member < members.size(); member += 3) {
          filter.putLong(members.get(member).getLong(0));
        }
        Outcome outcome = Outcome.where(spark, "might_contain(" + hex(filter) + ", " + hash + ")");
        assertTrue(outcome.isAllNative(), outcome.plan.toString());
        assertTrue(!outcome.rows.isEmpty() && outcome.rows.size() < Table.ROWS, key);
        assertEquals(scan ? 2 : 0, outcome.total("numNativeSplits"), key);
      }
    }
  }

  private static BloomFilter empty(int version, int words) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(16 + 8 * words).putInt(version).putInt(3);
    (version == 1 ? header : header.putInt(-77)).putInt(words);
    return BloomFilter.readFrom(new ByteArrayInputStream(header.array()));
  }

  private static String hex(BloomFilter filter) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    filter.writeTo(bytes);
    return "x'" + HexFormat.of().formatHex(bytes.toByteArray()) + "'";
  }

  @Test
  void fromAJoin() {
    SparkSession spark =
        Sessions.open(
            "parquet",
            "spark.sql.autoBroadcastJoinThreshold=-1",
            "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold=0");
    Outcome outcome =
        Outcome.sameAsSpark(
            spark, "SELECT a.id, a.word FROM t a JOIN t b USING (id) WHERE b.i = 3");
    String plan = outcome.plan.toString();
    assertTrue(plan.matches("(?s).*inScan[^\n]*might_contain.*"), plan);
    assertEquals(0, outcome.total("numSparkRows"));
    assertTrue(outcome.total("numInputRows") < 3 * outcome.rows.size());
  }
}
