package dev.bitsieve;

import java.lang.ref.Reference;

/**
 * A compiled test of strings: a substring, prefix, suffix, whole string, {@code LIKE} or regular
 * expression.
 */
public final class TextPattern implements AutoCloseable {
  /** What the text of a pattern means. */
  public enum Kind {
    CONTAINS(Abi.BSV_PATTERN_CONTAINS),
    PREFIX(Abi.BSV_PATTERN_PREFIX),
    SUFFIX(Abi.BSV_PATTERN_SUFFIX),
    EXACT(Abi.BSV_PATTERN_EXACT),
    /** {@code %} is any run of characters and {@code _} any one, line breaks included. */
    LIKE(Abi.BSV_PATTERN_LIKE),
    /** A regular expression as RE2 reads it, matched anywhere in the string. */
    REGEX_RE2(Abi.BSV_PATTERN_REGEX_RE2),
    /** A regular expression as {@link java.util.regex.Matcher#find} reads it on this JDK. */
    REGEX_JAVA(Abi.BSV_PATTERN_REGEX_JAVA);

    final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  /** Options. At most one may be a case rule. */
  public enum Option {
    /** The escape may precede only {@code %}, {@code _} or itself, as in Spark. */
    STRICT_ESCAPE(Abi.BSV_STRICT_ESCAPE),
    /** {@code _} is one byte, not one code point. */
    BINARY(Abi.BSV_BINARY),
    /** Ignores the case of A to Z. */
    CASE_ASCII(Abi.BSV_CASE_ASCII),
    /** Ignores case by Unicode's simple case folding. */
    CASE_FOLD(Abi.BSV_CASE_FOLD),
    /** Ignores case by the simple lower case of each code point. */
    CASE_LOWER(Abi.BSV_CASE_LOWER);

    final int code;

    Option(int code) {
      this.code = code;
    }
  }

  final Handle handle;

  private TextPattern(Kind kind, boolean any, Column texts, int escape, Option[] options) {
    NativeLibrary.require();
    Batch batch = new Batch(texts);
    try {
      int flags = Native.flags(options, option -> option.code);
      int jdk = kind == Kind.REGEX_JAVA ? Runtime.version().feature() * Abi.BSV_PATTERN_JDK : 0;
      long address =
          Native.newPattern(kind.code + jdk, any, batch.fields, batch.arrays, escape, flags);
      handle = new Handle(Handle.Kind.PATTERN, address);
    } finally {
      Reference.reachabilityFence(batch);
    }
  }

  /** Matches strings that contain {@code needle}. */
  public static TextPattern contains(String needle, Option... options) {
    return compile(Kind.CONTAINS, Encoding.utf8(needle), 0, options);
  }

  /** Matches strings that start with {@code prefix}. */
  public static TextPattern startsWith(String prefix, Option... options) {
    return compile(Kind.PREFIX, Encoding.utf8(prefix), 0, options);
  }

  /** Matches strings that end with {@code suffix}. */
  public static TextPattern endsWith(String suffix, Option... options) {
    return compile(Kind.SUFFIX, Encoding.utf8(suffix), 0, options);
  }

  /** Matches as SQL's {@code LIKE}, with a backslash as the escape. */
  public static TextPattern like(String pattern, Option... options) {
    return compile(Kind.LIKE, Encoding.utf8(pattern), '\\', options);
  }

  /**
   * Matches strings in which a Java regular expression is found, in time linear in the string.
   *
   * @throws BitsieveException with the status {@code UNSUPPORTED} for backreferences, look-around
   *     and whatever else could not be given Java's answer
   */
  public static TextPattern regex(String expression) {
    return compile(Kind.REGEX_JAVA, Encoding.utf8(expression), 0);
  }

  /**
   * Compiles any kind of pattern.
   *
   * @param escape a code point for {@link Kind#LIKE}, or 0 for none
   * @throws BitsieveException if the pattern is malformed or too long
   */
  public static TextPattern compile(Kind kind, byte[] text, int escape, Option... options) {
    return new TextPattern(kind, false, Column.constantBytes(text), escape, options);
  }

  /**
   * As {@link #compile}, for a pattern that matches where any of {@code texts} does. Where none
   * does and one is null, the answer is NULL.
   */
  public static TextPattern compileAny(Kind kind, Column texts, int escape, Option... options) {
    return new TextPattern(kind, true, texts, escape, options);
  }

  /** Sets the bits of the rows that match, clears the others, and returns how many match. */
  public int run(Column strings, long[] values) {
    return run(strings, null, values, null);
  }

  /** As {@link #run(Column, long[])}, with the further masks of {@link Filter}. */
  public int run(Column strings, long[] selection, long[] values, long[] validity) {
    return handle.run(new Column[] {strings}, null, strings.rows(), selection, values, validity);
  }

  /** Frees the pattern once the calls under way end. Filters compiled from it keep working. */
  @Override
  public void close() {
    handle.close();
  }
}
