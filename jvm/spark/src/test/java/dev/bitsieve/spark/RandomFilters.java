package dev.bitsieve.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;

/** Makes SQL conditions over {@link Table}. */
final class RandomFilters {
  private static final String[] TEXTS = {"text", "text", "word", "ascii", "label", "unsaid"};

  private final Random random;

  RandomFilters(long seed) {
    random = new Random(seed);
  }

  String filter(int depth) {
    switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 0:
        return random.nextBoolean() ? textTest() : valueTest();
      case 1:
        return "NOT (" + filter(depth - 1) + ")";
      case 2:
      case 3:
        return "(" + filter(depth - 1) + " AND " + filter(depth - 1) + ")";
      default:
        return "(" + filter(depth - 1) + " OR " + filter(depth - 1) + ")";
    }
  }

  private String valueTest() {
    switch (random.nextInt(10)) {
      case 0:
        return test(() -> small() + "", "i", "j", "part", "absent");
      case 1:
        return random.nextBoolean()
            ? test(() -> small() + "Y", "y")
            : test(() -> small() + "S", "h");
      case 2:
        return test(() -> small() + "L", "l");
      case 3:
        return test(() -> "double(" + real() + ")", "d", "e");
      case 4:
        return test(() -> "float(" + real() + ")", "f");
      case 5:
        return random.nextBoolean() ? decimalTest("m", 15) : decimalTest("narrow", 7);
      case 6:
        int epoch = random.nextBoolean() ? 0 : -354_290;
        return test(() -> "date_from_unix_date(" + (epoch + small()) + ")", "day");
      case 7:
        return test(() -> "timestamp_seconds(" + small() + ")", "moment");
      case 8:
        return pick("flag", "flag IS NOT TRUE", "flag = false", "isnan(d)", "isnan(f)");
      default:
        return random.nextBoolean()
            ? test(() -> string(words()), TEXTS)
            : test(() -> hex(words()), "bytes");
    }
  }

  private String decimalTest(String column, int precision) {
    String type = "decimal(" + precision + ",2)";
    return test(() -> "cast(" + BigDecimal.valueOf(25L * small(), 2) + " as " + type + ")", column);
  }

  /** A test of one of some columns of the same type. */
  private String test(Supplier<String> literal, String... columns) {
    String column = pick(columns);
    String operator = pick(" = ", " <> ", " < ", " <= ", " > ", " >= ", " <=> ");
    switch (random.nextInt(8)) {
      case 0:
        return column + operator + pick(columns);
      case 1:
        return literal.get() + operator + column;
      case 2:
        return column + " BETWEEN " + literal.get() + " AND " + literal.get();
      case 3:
        return column + pick(" IS NULL", " IS NOT NULL");
      case 4:
      case 5:
        // Spark makes a hash set of more than ten members.
        return column + pick(" IN ", " NOT IN ") + list(literal, random.nextBoolean() ? 3 : 25);
      default:
        return column + operator + literal.get();
    }
  }

  private String textTest() {
    String column = pick(TEXTS);
    String like = pick(" LIKE ", " LIKE ", " NOT LIKE ", " ILIKE ", " NOT ILIKE ");
    switch (random.nextInt(8)) {
      case 0:
        // A needle may be a piece of a character.
        String needle =
            random.nextInt(4) == 0 ? pick("string(x'9f')", "string(x'c3')") : string(words());
        return pick("contains(", "startswith(", "endswith(") + column + ", " + needle + ")";
      case 1:
        return column + like + pick("ANY ", "ALL ") + list(() -> pattern("\\"), 3);
      case 2:
        String escape = pick("#", "a", "é");
        return column + like + pattern(escape) + " ESCAPE '" + escape + "'";
      case 3:
        return "lower(" + column + ") LIKE " + pattern("\\");
      default:
        return column + like + pattern("\\");
    }
  }

  private String pattern(String escape) {
    StringBuilder pattern = new StringBuilder(pick("%", "%", ""));
    for (int parts = 1 + random.nextInt(3); parts > 0; parts--) {
      if (random.nextInt(3) == 0) {
        pattern.append(pick("%", "_"));
      } else {
        // The other case of an escape would become one under ILIKE.
        for (int c :
            word().replace(escape.toUpperCase(Locale.ROOT), escape).codePoints().toArray()) {
          String character = Character.toString(c);
          pattern.append(("%_" + escape).contains(character) ? escape : "").append(character);
        }
      }
    }
    return string(pattern + pick("%", "%", ""));
  }

  private String list(Supplier<String> member, int size) {
    List<String> members = new ArrayList<>();
    while (members.size() < size) {
      members.add(member.get());
    }
    if (random.nextInt(5) == 0) {
      members.add("NULL");
    }
    return "(" + String.join(", ", members) + ")";
  }

  private int small() {
    return random.nextInt(23) - 11;
  }

  private String real() {
    return pick("'NaN'", "'0.0'", "'-0.0'", "'1.5'", "'Infinity'", "'-Infinity'", "" + small());
  }

  private String word() {
    return Table.WORDS[random.nextInt(random.nextBoolean() ? Table.WORDS.length : 6)];
  }

  private String words() {
    return random.nextInt(10) == 0 ? "" : random.nextInt(4) == 0 ? word() + word() : word();
  }

  private static String string(String text) {
    return "'" + text.replace("\\", "\\\\").replace("\n", "\\n").replace("\0", "\\u0000") + "'";
  }

  private static String hex(String text) {
    StringBuilder hex = new StringBuilder("x'");
    for (byte b : text.getBytes(UTF_8)) {
      hex.append(String.format("%02x", b));
    }
    return hex + "'";
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
