package dev.bitsieve;

import static dev.bitsieve.PredicateTest.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bitsieve.BitsieveException.Status;
import dev.bitsieve.TextPattern.Kind;
import dev.bitsieve.TextPattern.Option;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class TextPatternTest {
  @Test
  void kinds() {
    Column rows = Column.copyOf("ab", "abc", "cab", "a%", null);
    assertEquals("TTTFN", Answers.of(TextPattern.contains("ab"), rows));
    assertEquals("TTFFN", Answers.of(TextPattern.startsWith("ab"), rows));
    assertEquals("TFTFN", Answers.of(TextPattern.endsWith("ab"), rows));
    assertEquals("TFFFN", Answers.of(TextPattern.compile(Kind.EXACT, utf8("ab"), 0), rows));
    assertEquals("TFFTN", Answers.of(TextPattern.like("a_"), rows));
    assertEquals("FFFTN", Answers.of(TextPattern.like("a\\%"), rows));
    assertEquals("FFFTN", Answers.of(TextPattern.compile(Kind.LIKE, utf8("a😀%"), 0x1f600), rows));
    assertEquals("TTTTN", Answers.of(TextPattern.contains(""), rows));
    Column needles = Column.copyOf("bc", "%");
    assertEquals("FTFTN", Answers.of(TextPattern.compileAny(Kind.CONTAINS, needles, 0), rows));
  }

  @Test
  void emojiAndNulCrossAsRealUtf8() {
    byte[] data = {(byte) 0xf0, (byte) 0x9f, (byte) 0x98, (byte) 0x80, 'a', 0, 'b', 'a'};
    Column rows = Column.offsets32(Memory.of(new int[] {0, 4, 7, 8}), Memory.of(data), 3);
    assertEquals("TFF", Answers.of(TextPattern.contains("😀"), rows));
    assertEquals("FTF", Answers.of(TextPattern.like("a\0%"), rows));
    assertEquals("FTF", Answers.of(Expr.column(0, Type.BYTES).equalTo(Expr.literal("a\0b")), rows));
    assertThrows(IllegalArgumentException.class, () -> TextPattern.contains("\ud83d"));
  }

  @Test
  void options() {
    Column rows = Column.copyOf("S", "ſ", "İ");
    assertEquals("TFF", Answers.of(TextPattern.contains("s", Option.CASE_ASCII), rows));
    assertEquals("TTF", Answers.of(TextPattern.contains("s", Option.CASE_FOLD), rows));
    assertEquals("FFT", Answers.of(TextPattern.contains("i", Option.CASE_LOWER), rows));
    assertEquals("FTT", Answers.of(TextPattern.like("__", Option.BINARY), rows));
    assertEquals("TFF", Answers.of(TextPattern.like("\\S"), rows));
  }

  @Test
  void aBadPatternGivesItsPosition() {
    String message =
        assertFails(Status.PATTERN, () -> TextPattern.like("1234567\\S", Option.STRICT_ESCAPE))
            .getMessage();
    assertTrue(message.contains("7"), message);
    assertFails(Status.LIMIT, () -> TextPattern.contains("a".repeat(5 << 20)));
    assertFails(Status.ARGUMENT, () -> TextPattern.like("a", Option.CASE_FOLD, Option.CASE_LOWER));
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  @Test
  void aRegularExpressionFindsWhatJavaFinds() {
    String[] rows = {"GET /a.png", "get /é.PNG\n", "POST /b.png ", "", "GET /x\r.png"};
    for (String expression : new String[] {"(?i)^get /.\\.png$", "[A-Z]{4}|^$", "\\.png\\s"}) {
      StringBuilder expected = new StringBuilder();
      for (String row : rows) {
        expected.append(Pattern.compile(expression).matcher(row).find() ? 'T' : 'F');
      }
      assertEquals(
          expected.toString(), Answers.of(TextPattern.regex(expression), Column.copyOf(rows)));
    }
    assertFails(Status.UNSUPPORTED, () -> TextPattern.regex("(a)\\1"));
  }

  @Test
  void wordsAreThoseOfTheRunningJdk() {
    String answer = Pattern.compile("caf\\b").matcher("café").find() ? "T" : "F";
    assertEquals(answer, Answers.of(TextPattern.regex("caf\\b"), Column.copyOf("café")));
  }

  @Test
  void inRe2ADollarIsTheVeryEnd() {
    Column texts = Column.copyOf("a$", "^b");
    TextPattern either = TextPattern.compileAny(TextPattern.Kind.REGEX_RE2, texts, 0);
    assertEquals("TFT", Answers.of(either, Column.copyOf("a", "a\n", "bc")));
  }
}
