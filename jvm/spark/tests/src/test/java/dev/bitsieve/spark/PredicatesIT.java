package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which predicates and rows bitsieve decides. */
class PredicatesIT {
  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void decidesEveryRowOfTheseOnEitherFormat(String format) {
    // Spark fails by itself when it pushes an IN list with a NULL into ORC.
    assertDecidesEveryRow(
        Sessions.open(format, "spark.sql.orc.filterPushdown=false"),
        "y < 3 AND h >= -3 AND i <> j AND flag",
        "l IN (1, 2, 3, NULL) OR j IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)",
        "d > 1 OR f = float('NaN') OR isnan(e)",
        "day < date_from_unix_date(-354290)",
        "text IS NULL OR absent = 1 OR contains(unsaid, 'a')",
        "contains(text, '😀') OR startswith(word, 'a') OR endswith(ascii, 'b')",
        "text NOT LIKE '%a%b%' AND text > word",
        "ascii LIKE '%spec_al%' AND ascii NOT LIKE 'a%b' AND ascii ILIKE '%SPECIAL%k%'",
        "text LIKE ANY ('%a%b%', '%é%', '%k%i') OR (part = 1 AND label < word)",
        "record.x > 2 AND (record.inner IS NULL OR record.inner.s < 'k') AND list IS NOT NULL");
  }

  @Test
  @Tag("functions")
  void decidesEveryRowOfTheseFunctions() {
    assertDecidesEveryRow(
        Sessions.open("parquet"),
        "text RLIKE 'a.b|é+$' OR regexp_like(word, '^[^a]{2}')",
        "instr(ascii, 'ab') > 0 AND locate('k', ascii) <> 1 AND position('B' IN ascii) = 0",
        "upper(ascii) LIKE '%SPECIAL_K%' OR lower(ascii) RLIKE 'a.b' OR upper(ascii) IN ('A', 'K')",
        "text ILIKE '%ж%' OR upper(word) = 'É' OR text ILIKE '%語%a%'",
        "ascii ILIKE 'a%b' OR length(upper(ascii)) = 3",
        "substring(ascii, 2, 2) = 'ab' OR length(ascii) IN (1, 2) OR octet_length(text) = 3",
        "trim(text) = 'a' OR ltrim(word) LIKE 'b%' OR rtrim(ascii) = ''",
        "year(date) = 1969 AND (quarter(date) = 3 OR month(instant) = 11) AND day(local) > 3",
        "dayofweek(date) = 1 OR weekday(day) = 2 OR hour(instant) = 3 OR minute(local) = 7",
        "date < instant AND date(local) = date AND local <= instant",
        "i < l AND (y = j OR f > d OR i > m OR narrow < m OR m > d)",
        "i + j * 2 > 5 AND l - i <> 0 AND i / 4 < 2 AND abs(j) % 3 = 1 AND -i < 0 AND i & 1 = 1",
        "m * narrow > 1.5 AND m + i < 9.125",
        "CASE WHEN i > 0 THEN j WHEN flag THEN 3 END > 2 AND coalesce(text, word, 'a') < 'k'",
        "coalesce(flag, i > j) AND if(j > 0, word, ascii) LIKE '%a%'",
        "longer = 'a' OR longer IN ('b', 'ab') OR substring(longer, 1, 1) = 'k'",
        "i = (SELECT max(id) FROM range(4)) AND j > (SELECT min(id) FROM range(4))");
  }

  @Test
  void withoutAnsiModeDecidesOverflowsAndZeroDivisors() {
    assertDecidesEveryRow(
        Sessions.open("parquet", "spark.sql.ansi.enabled=false"),
        "big + 5 < -100 OR big * big = 0",
        "i / j IS NULL AND i % j IS NULL AND big div j IS NULL");
  }

  @Test
  void decidesDatePartsInAZoneWithOneOffset() {
    assertDecidesEveryRow(
        Sessions.open("parquet", "spark.sql.session.timeZone=-03:30"),
        "hour(instant) = 3 OR minute(instant) = 7 OR day(instant) = 1",
        "instant < local AND instant < date");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        // The Kelvin sign's lower case is k, a sharp s's upper case is SS, and a sigma has two.
        "text ILIKE '%k%'; contains(text, '\u212a')",
        "upper(text) LIKE '%SS%'; text RLIKE 'ß|ſ'",
        "upper(text) LIKE '%SB%'; text RLIKE 'ß|ſ' AND text ILIKE '%b%'",
        "word ILIKE '%ς%'; contains(word, 'Σ')",
        "length(upper(text)) = 3; text RLIKE 'ß|ﬁ' OR binary(decode(bytes, 'UTF-8')) <> bytes",
        "length(lower(text)) = 3; contains(text, 'İ') OR binary(decode(bytes, 'UTF-8')) <> bytes",
        "text LIKE '__'; binary(decode(bytes, 'UTF-8')) <> bytes",
        "code = 'a'; length(code) > 4 OR binary(decode(binary(code), 'UTF-8')) <> binary(code)"
      })
  void sparkDecidesOnlyTheRowsThatCouldDiffer(String filter, String couldDiffer) {
    SparkSession spark = Sessions.open("parquet", "spark.sql.legacy.codingErrorAction=true");
    long asked = Outcome.where(spark, filter).total("numSparkRows");
    long most = new Outcome(spark, "SELECT id FROM t WHERE " + couldDiffer, false).rows.size();
    assertTrue(asked > 0 && asked <= most, asked + " rows, of which " + most + " could differ");
  }

  /** Each character that has a case, against each letter that a conversion can give. */
  @ParameterizedTest
  @ValueSource(strings = {"lower", "upper"})
  void convertsEveryCharacterAsSparkDoes(String function) {
    SparkSession spark = Sessions.open("parquet");
    String path = Sessions.folder("characters");
    List<String> characters =
        IntStream.range('0', 0x1f000)
            .filter(c -> !Character.isIdeographic(c) && (c < 0xac00 || c >= 0xf900))
            .mapToObj(Character::toString)
            .collect(Collectors.toList());
    spark
        .createDataset(characters, Encoders.STRING())
        .coalesce(1)
        .write()
        .mode("overwrite")
        .parquet(path);
    // Neighbours are often each other's other case, so they go to different lists.
    List<String> letters =
        spark
            .sql(
                "SELECT DISTINCT c FROM (SELECT value, "
                    + function
                    + "(value) c FROM parquet.`"
                    + path
                    + "`) WHERE c <> value AND length(c) = 1")
            .as(Encoders.STRING())
            .collectAsList();
    for (int list = 0; list < 3; list++) {
      int remainder = list;
      String members =
          letters.stream()
              .filter(letter -> letter.codePointAt(0) % 3 == remainder)
              .collect(Collectors.joining("', '", "('", "')"));
      Outcome outcome =
          Outcome.sameAsSpark(
              spark,
              "SELECT * FROM parquet.`" + path + "` WHERE " + function + "(value) IN " + members);
      assertTrue(outcome.isAllNative(), function + " was left to Spark");
      assertTrue(outcome.total("numSparkRows") < outcome.rows.size() / 5);
    }
  }

  private static void assertDecidesEveryRow(SparkSession spark, String... filters) {
    for (String filter : filters) {
      Outcome outcome = Outcome.where(spark, filter);
      assertTrue(outcome.isAllNative(), outcome.plan.toString());
      assertFalse(outcome.rows.isEmpty(), filter);
      assertEquals(0, outcome.total("numSparkRows"), filter);
    }
  }
}
