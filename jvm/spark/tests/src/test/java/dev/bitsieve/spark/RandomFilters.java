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
  private static final String[] TEXTS = {
    "text", "text", "word", "ascii", "label", "unsaid", "record.inner.s", "code"
  };
  private static final String[] INTEGERS = {"i", "j", "big", "y", "h", "l", "record.x", "part"};

  private final Random random;

  RandomFilters(long seed) {
    random = new Random(seed);
  }

  /** A few conjuncts, so that their order matters. */
  String conjunction() {
    List<String> conjuncts = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      conjuncts.add(conjunct());
    }
    return String.join(" AND ", conjuncts);
  }

  String conjunct() {
    return random.nextInt(8) == 0 ? sparksOwn() : filter(random.nextInt(3));
  }

  private String filter(int depth) {
    switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 0:
        return leaf();
      case 1:
        return "NOT (" + filter(depth - 1) + ")";
      case 2:
      case 3:
        return "(" + filter(depth - 1) + " AND " + filter(depth - 1) + ")";
      default:
        return "(" + filter(depth - 1) + " OR " + filter(depth - 1) + ")";
    }
  }

  private String leaf() {
    switch (random.nextInt(8)) {
      case 0:
      case 1:
        return textTest();
      case 2:
        return textFunctionTest();
      case 3:
        return regexTest();
      case 4:
        return numberTest();
      case 5:
        return random.nextBoolean() ? dateTest() : choiceTest();
      default:
        return valueTest();
    }
  }

  /** A conjunct that stays with Spark. Some fail under ANSI mode. */
  private String sparksOwn() {
    return pick(
        "int(digits) > 3",
        "int(digits) BETWEEN 2 AND 7",
        "(id > 2000 OR int(digits) > 3)",
        "pmod(i, j) > 1",
        "hash(id) % 3 = 0",
        "wide > 0",
        "size(list) = 2");
  }

  private String numberTest() {
    String literal = random.nextInt(4) == 0 ? pick("1.5", "-0.25", "2.5d", "3L") : "" + small();
    String number = number(2);
    return test(() -> literal, number, number, number(1));
  }

  private String number(int depth) {
    switch (depth == 0 ? random.nextInt(3) : random.nextInt(10)) {
      case 0:
      case 1:
        return pick(INTEGERS);
      case 2:
        return pick("m", "narrow", "d", "f", "(" + small() + ")", "0.5", "int(flag)");
      case 3:
        return pick("abs(", "-(", "double(", "bigint(") + number(depth - 1) + ")";
      case 4:
        return "(" + pick(INTEGERS) + pick(" div ", " & ", " % ") + pick(INTEGERS) + ")";
      case 5:
        return pick("try_add(", "try_multiply(", "try_divide(")
            + pick(INTEGERS)
            + ", "
            + pick(INTEGERS)
            + ")";
      case 6:
        return choice(() -> number(depth - 1));
      default:
        return "("
            + number(depth - 1)
            + pick(" + ", " - ", " * ", " / ", " % ")
            + number(depth - 1)
            + ")";
    }
  }

  private String choice(Supplier<String> value) {
    switch (random.nextInt(4)) {
      case 0:
        return "coalesce(" + value.get() + ", " + value.get() + ")";
      case 1:
        return "nullif(" + value.get() + ", " + value.get() + ")";
      case 2:
        return "if(" + valueTest() + ", " + value.get() + ", " + value.get() + ")";
      default:
        String first = "CASE WHEN " + valueTest() + " THEN " + value.get();
        String second = " WHEN " + textTest() + " THEN " + value.get();
        return first + second + pick(" END", " ELSE " + value.get() + " END");
    }
  }

  private String choiceTest() {
    switch (random.nextInt(3)) {
      case 0:
        return choice(() -> "(" + valueTest() + ")");
      case 1:
        return "(" + valueTest() + ")" + pick(" = ", " <=> ", " < ") + "flag";
      default:
        String subquery =
            pick("max(id) FROM range(5)", "min(id) FROM range(0)", "avg(id) FROM range(4)");
        return pick(INTEGERS) + pick(" = ", " < ", " <=> ") + "(SELECT " + subquery + ")";
    }
  }

  private String dateTest() {
    String time = pick("instant", "local", "date", "day");
    if (random.nextInt(3) == 0) {
      String[] times = {time, "instant", "local", "date", "date(instant)", "date(local)"};
      return test(() -> "date_from_unix_date(" + small() + ")", times);
    }
    String part = pick("year", "quarter", "month", "day", "dayofweek", "weekday", "hour", "minute");
    int around = part.equals("year") ? 1969 : 1;
    return test(() -> "" + (around + random.nextInt(5)), part + "(" + time + ")");
  }

  /** A string column, bare or under functions. */
  private String text() {
    switch (random.nextInt(11)) {
      case 3:
        return "rpad(" + text() + ", " + (1 + random.nextInt(6)) + ")";
      case 0:
        return pick("trim(", "ltrim(", "rtrim(") + text() + ")";
      case 1:
        return "substring("
            + text()
            + ", "
            + random.nextInt(4)
            + pick("", ", 0", ", 1", ", 2", ", 3")
            + ")";
      case 2:
        return choice(() -> random.nextInt(4) == 0 ? string(words()) : pick(TEXTS));
      default:
        return pick(TEXTS);
    }
  }

  private String textFunctionTest() {
    String needle = string(word());
    switch (random.nextInt(6)) {
      case 0:
        return test(() -> "" + random.nextInt(6), pick("length(", "octet_length(") + text() + ")");
      case 1:
        String found =
            pick(
                "instr(" + text() + ", " + needle + ")",
                "locate(" + needle + ", " + text() + ")",
                "position(" + needle + " IN lower(" + text() + "))");
        return found + pick(" > ", " >= ", " = ", " <> ", " < ", " <= ") + random.nextInt(3);
      case 2:
        return test(() -> string(words()), "code", "longer");
      case 3:
        return test(() -> string(words().toUpperCase(Locale.ROOT)), "upper(" + text() + ")");
      case 4:
        return test(() -> hex(words()), "substring(bytes, " + random.nextInt(3) + ", 2)");
      default:
        return test(() -> string(words()), text(), text());
    }
  }

  private String regexTest() {
    StringBuilder expression = new StringBuilder(pick("", "", "", "^", "(?i)", "(?s)", "\\b"));
    for (int parts = 1 + random.nextInt(3); parts > 0; parts--) {
      String literal = word().replace("\\", "\\\\");
      String atom =
          pick(literal, literal, literal, ".", "\\w", "\\S", "[^a]", "[a-k]", "(a|é)", "\\p{Lu}");
      expression.append(atom).append(pick("", "", "", "+", "?", "{2}", "|b"));
    }
    String pattern = string(expression + pick("", "", "$"));
    String subject = random.nextInt(4) == 0 ? pick("lower(", "upper(") + text() + ")" : text();
    return pick(subject + " RLIKE " + pattern, "regexp_like(" + subject + ", " + pattern + ")");
  }

  private String valueTest() {
    switch (random.nextInt(10)) {
      case 0:
        return test(() -> small() + "", "i", "j", "part", "absent", "record.x");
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
        return pick(
            "flag",
            "flag IS NOT TRUE",
            "flag = false",
            "isnan(d)",
            "isnan(f)",
            "record.inner IS NULL",
            "list IS NULL");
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
    String column = text();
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
      case 4:
        return "upper(" + column + ") LIKE upper(" + pattern("\\") + ")";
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
