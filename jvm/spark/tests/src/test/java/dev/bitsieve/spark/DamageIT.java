package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** bitsieve's scan on files that are damaged, gone or far away, and on streams that fail. */
class DamageIT {
  private static final String QUERY =
      "SELECT count(*), sum(hash(id, s)) FROM f WHERE k < 5 AND s LIKE '%a_%'";

  /** Several row groups. */
  private static byte[] sound;

  private SparkSession spark;
  private Path file;

  @BeforeAll
  static void writeTheFile() throws IOException {
    sound = written("md5(string(id))");
  }

  private static byte[] written(String text) throws IOException {
    Sessions.parquet(
        Sessions.open("parquet", "parquet.block.size=500000"),
        "sound",
        "SELECT id, id % 10 k, " + text + " s FROM range(0, 60000, 1, 1)");
    try (Stream<Path> files = Files.list(Path.of(Sessions.folder("sound")))) {
      return Files.readAllBytes(
          files.filter(path -> path.toString().endsWith(".parquet")).findFirst().orElseThrow());
    }
  }

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    spark = Sessions.open("parquet", FarFileSystem.SETTING);
    file = Files.write(folder.resolve("rows.parquet"), sound);
    spark.read().parquet("far://" + folder).createOrReplaceTempView("f");
  }

  @AfterEach
  void everyStreamIsClosed() throws InterruptedException {
    FarFileSystem.hook = FarFileSystem.HARMLESS;
    // A cancelled task ends a little after its query.
    for (int wait = 0; wait < 500 && FarFileSystem.OPEN_STREAMS.get() > 0; wait++) {
      Thread.sleep(20);
    }
    assertEquals(0, FarFileSystem.OPEN_STREAMS.getAndSet(0));
  }

  private Outcome endsAsInSpark() {
    Outcome stock = new Outcome(spark, QUERY, false);
    Outcome outcome = new Outcome(spark, QUERY, true);
    assertEquals(stock.ending(), outcome.ending(), stock + " against " + outcome);
    return outcome;
  }

  @ParameterizedTest
  @CsvSource({
    "cut, false",
    "cut, true",
    "empty, false",
    "footer, false",
    "footer, true",
    "pages, false",
    "pages, true"
  })
  void aDamagedFile(String damage, boolean ignored) throws IOException {
    byte[] bytes = sound.clone();
    switch (damage) {
      case "cut" -> bytes = Arrays.copyOf(sound, sound.length / 2);
      case "empty" -> bytes = new byte[0];
      case "footer" -> Arrays.fill(bytes, sound.length - 2000, sound.length - 8, (byte) -1);
      default -> Arrays.fill(bytes, sound.length / 2, sound.length * 3 / 4, (byte) -1);
    }
    Files.write(file, bytes);
    spark.conf().set("spark.sql.files.ignoreCorruptFiles", ignored);
    assertEquals(ignored, endsAsInSpark().error == null);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMissingFile(boolean ignored) throws IOException {
    Files.delete(file);
    spark.conf().set("spark.sql.files.ignoreMissingFiles", ignored);
    assertEquals(ignored, endsAsInSpark().error == null);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStreamThatThrowsMidway(boolean ignored) {
    FarFileSystem.hook =
        (offset, count) -> {
          if (holdsTheMiddle(offset, count)) {
            throw new IOException("the disk is on fire");
          }
        };
    spark.conf().set("spark.sql.files.ignoreCorruptFiles", ignored);
    Outcome outcome = endsAsInSpark();
    assertEquals(ignored ? null : "java.io.IOException: the disk is on fire", outcome.error);
  }

  private static boolean holdsTheMiddle(long offset, int count) {
    return offset <= sound.length * 3 / 4 && sound.length * 3 / 4 < offset + count;
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1"})
  void sparksReaderGoesOnFromTheRowWhereOursFailed(String verified) {
    List<String> rows = new Outcome(spark, QUERY, false).rows;
    AtomicBoolean hasFailed = new AtomicBoolean();
    FarFileSystem.hook =
        (offset, count) -> {
          if (holdsTheMiddle(offset, count) && isOurs() && !hasFailed.getAndSet(true)) {
            throw new IOException("once");
          }
        };
    spark.conf().set("spark.bitsieve.verify", verified);
    Outcome outcome = new Outcome(spark, QUERY, true);
    assertEquals(rows, outcome.rows, outcome.toString());
    assertEquals(1, outcome.total("numNativeSplits"));
    assertEquals(1, outcome.total("numSparkSplits"));
  }

  private static boolean isOurs() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith("FileBytes")));
  }

  /** The file changes under the two readers, so that they see different rows. */
  @Test
  void verifyingFailsTheTaskOnADifference() throws IOException {
    byte[] other = written("if(id = 30001, md5('a'), md5(string(id)))");
    assertEquals(sound.length, other.length);
    AtomicBoolean isSound = new AtomicBoolean(true);
    FarFileSystem.hook =
        (offset, count) -> {
          boolean isOurs = isOurs();
          if (isSound.getAndSet(isOurs) != isOurs) {
            Files.write(file, isOurs ? sound : other);
          }
        };
    spark.conf().set("spark.bitsieve.verify", 1);
    String error = new Outcome(spark, QUERY, true).error;
    assertNotNull(error);
    assertTrue(error.contains("disagree on far:") && error.contains("rows.parquet"), error);
  }

  @Test
  void aCancelledScanStopsThoughNoRowPasses() {
    AtomicInteger reads = new AtomicInteger();
    FarFileSystem.hook =
        (offset, count) -> {
          if (reads.incrementAndGet() == 2) {
            spark.sparkContext().cancelAllJobs();
            while (!TaskContext.get().isInterrupted()) {
              Thread.yield();
            }
          }
        };
    Outcome outcome = new Outcome(spark, "SELECT id FROM f WHERE s LIKE '%x%y%'", true);
    assertTrue(outcome.error.contains("cancel"), outcome.error);
    assertEquals(2, reads.get());
  }

  @Test
  void asksAFarFileNoMoreOftenThanSparkDoes() {
    FarFileSystem.READS.set(0);
    Outcome stock = new Outcome(spark, QUERY, false);
    int bySpark = FarFileSystem.READS.getAndSet(0);
    Outcome outcome = new Outcome(spark, QUERY, true);
    assertEquals(stock.rows, outcome.rows);
    assertFalse(outcome.ours.isEmpty());
    assertTrue(FarFileSystem.READS.get() <= bySpark, FarFileSystem.READS + " against " + bySpark);
  }

  /** Blocks of 1, 2, 4 and 8 MB hold these 12 MB, and the footer takes a read or two. */
  @Test
  void readsManySmallChunksInAFewBlocks() {
    String columns =
        IntStream.range(0, 30)
            .mapToObj(column -> "xxhash64(id, " + column + ") c" + column)
            .collect(Collectors.joining(", "));
    Sessions.parquet(spark, "wide", "SELECT " + columns + " FROM range(0, 50000, 1, 1)");
    spark.read().parquet("far://" + Sessions.folder("wide")).createOrReplaceTempView("far_wide");
    String query = "SELECT sum(hash(*)) FROM far_wide WHERE c0 > 0";
    Outcome stock = new Outcome(spark, query, false);
    FarFileSystem.READS.set(0);
    Outcome outcome = new Outcome(spark, query, true);
    assertEquals(stock.rows, outcome.rows);
    assertEquals(1, outcome.total("numNativeSplits"));
    assertTrue(FarFileSystem.READS.get() <= 7, FarFileSystem.READS.toString());
  }
}
