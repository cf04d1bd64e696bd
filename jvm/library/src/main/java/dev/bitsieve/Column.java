package dev.bitsieve;

import dev.bitsieve.Storage.Layout;
import java.io.ByteArrayOutputStream;
import java.lang.ref.Reference;
import java.math.BigInteger;
import java.util.Objects;

/**
 * An immutable description of borrowed memory as rows. Only {@link #copyOf} and the constants copy.
 *
 * <p>Memory that is too small for the rows throws {@link IndexOutOfBoundsException} here. Offsets,
 * spans, codes and pages are checked when a call reads them.
 */
public final class Column {
  private static final Column NULL = constant(Storage.numbers(Type.NULL, Layout.CONSTANT, null));

  final Storage storage;
  final long offset;
  private final int rows;

  // Each is null where there is none.
  final Nulls nulls;
  final Column dictionary;

  Column(Storage storage, long offset, int rows, Nulls nulls, Column dictionary) {
    this.storage = storage;
    this.offset = offset;
    this.rows = rows;
    this.nulls = nulls;
    this.dictionary = dictionary;
  }

  private Column(Storage storage, int rows) {
    this(storage, 0, rows, null, null);
  }

  /** Borrows an array as {@link Type#I32}. */
  public static Column of(int[] values) {
    return of(Type.I32, Memory.of(values), values.length);
  }

  /** Borrows an array as {@link Type#I64}. */
  public static Column of(long[] values) {
    return of(Type.I64, Memory.of(values), values.length);
  }

  /** Borrows an array as {@link Type#F64}. */
  public static Column of(double[] values) {
    return of(Type.F64, Memory.of(values), values.length);
  }

  /** Borrows numbers, or bits for {@link Type#BOOL}. */
  public static Column of(Type type, Memory values, int rows) {
    if (type.bits == 0) {
      throw new IllegalArgumentException(type + " is neither a number nor BOOL");
    }
    values.holding(count("rows", rows) * type.bits, "values");
    return new Column(Storage.numbers(type, Layout.FLAT, values), rows);
  }

  /** Borrows strings as Arrow holds them: row i is {@code data[offsets[i], offsets[i + 1])}. */
  public static Column offsets32(Memory offsets, Memory data, int rows) {
    return offsets(Layout.OFFSETS32, Integer.SIZE, offsets, data, rows);
  }

  /** As {@link #offsets32}, with 64-bit offsets. */
  public static Column offsets64(Memory offsets, Memory data, int rows) {
    return offsets(Layout.OFFSETS64, Long.SIZE, offsets, data, rows);
  }

  private static Column offsets(Layout layout, int bits, Memory offsets, Memory data, int rows) {
    offsets.holding((count("rows", rows) + 1) * bits, "offsets");
    Objects.requireNonNull(data, "data");
    return new Column(Storage.strings(layout, offsets, data, null), rows);
  }

  /** Borrows strings as Spark holds them: a 32-bit start and length a row, in any order. */
  public static Column spans(Memory starts, Memory lengths, Memory data, int rows) {
    starts.holding(count("rows", rows) * Integer.SIZE, "starts");
    lengths.holding((long) rows * Integer.SIZE, "lengths");
    Objects.requireNonNull(data, "data");
    return new Column(Storage.strings(Layout.SPANS32, starts, data, lengths), rows);
  }

  /** Borrows strings of {@code width} bytes each. */
  public static Column fixedWidth(Memory values, int width, int rows) {
    Memory used = values.slice(0, count("width", width) * count("rows", rows));
    return new Column(new Storage(Type.BYTES, Layout.FLAT, 0, width, used, null, null), rows);
  }

  /**
   * Borrows Parquet's RLE and bit-packed runs, without the length or the width that may precede
   * them. In each Parquet layout a null row has no stored value.
   *
   * @param type {@link Type#U32} for dictionary codes and definition levels, or {@link Type#BOOL}
   * @param bitWidth the bits of a value, from 0 to 32
   */
  public static Column parquetRle(Type type, Memory data, int bitWidth, int rows) {
    return parquet(type, Layout.PARQUET_RLE, data, bitWidth, rows);
  }

  /**
   * Borrows Parquet's PLAIN values: {@link Type#BOOL}, 32 or 64-bit numbers, or {@link Type#BYTES}.
   */
  public static Column parquetPlain(Type type, Memory data, int rows) {
    return parquetPlain(type, data, 0, rows);
  }

  /**
   * Borrows PLAIN values of a {@code FIXED_LEN_BYTE_ARRAY} of {@code width} bytes: as {@link
   * Type#BYTES}, or as {@link Type#I128} for big-endian decimals.
   */
  public static Column parquetPlain(Type type, Memory data, int width, int rows) {
    return parquet(type, Layout.PARQUET_PLAIN, data, width, rows);
  }

  /** Borrows Parquet's {@code DELTA_LENGTH_BYTE_ARRAY} values, which are {@link Type#BYTES}. */
  public static Column parquetDeltaLength(Memory data, int rows) {
    return parquet(Type.BYTES, Layout.PARQUET_DELTA_LENGTH, data, 0, rows);
  }

  private static Column parquet(Type type, Layout layout, Memory data, int width, int rows) {
    Objects.requireNonNull(type, "type");
    Objects.requireNonNull(data, "data");
    Storage storage = new Storage(type, layout, 0, (int) count("width", width), null, data, null);
    return new Column(storage, (int) count("rows", rows));
  }

  /**
   * Borrows Arrow's run-end encoding: run i has row i of {@code values}, and stops before row
   * {@code ends[i]}. The nulls are those of {@code values}.
   *
   * @param type that of the ends: {@link Type#I16}, {@link Type#I32} or {@link Type#I64}
   */
  public static Column runEnds(Type type, Memory ends, Column values, int rows) {
    if (type != Type.I16 && type != Type.I32 && type != Type.I64) {
      throw new IllegalArgumentException("run ends are I16, I32 or I64, not " + type);
    }
    Memory used = ends.slice(0, (long) values.rows * type.bits / 8);
    return new Column(Storage.numbers(type, Layout.RUN_ENDS, used), (int) count("rows", rows))
        .withDictionary(values);
  }

  /** Copies strings as UTF-8. A null is a null row. */
  public static Column copyOf(String... strings) {
    int[] offsets = new int[strings.length + 1];
    boolean[] nulls = new boolean[strings.length];
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    for (int row = 0; row < strings.length; row++) {
      nulls[row] = strings[row] == null;
      data.writeBytes(Encoding.utf8(nulls[row] ? "" : strings[row]));
      offsets[row + 1] = data.size();
    }
    return offsets32(Memory.of(offsets), Memory.of(data.toByteArray()), strings.length)
        .withNullBytes(Memory.of(nulls));
  }

  /**
   * Borrows an array of Arrow's C Data Interface, and never releases it. <b>Unsafe:</b> unless both
   * structs are valid now and the array's buffers whenever a call uses them, the JVM may crash.
   */
  public static Column unsafeFromArrow(long schemaAddress, long arrayAddress) {
    NativeLibrary.require();
    return Batch.decode(Native.fromArrow(schemaAddress, arrayAddress, -1));
  }

  /** As {@link #unsafeFromArrow(long, long)}, for one column of a record batch or struct. */
  public static Column unsafeFromArrow(long schemaAddress, long arrayAddress, int child) {
    NativeLibrary.require();
    return Batch.decode(Native.fromArrow(schemaAddress, arrayAddress, (int) count("child", child)));
  }

  /** Returns a constant of any integer type. A constant stands for any number of rows. */
  public static Column constant(Type type, long value) {
    return constant(type, BigInteger.valueOf(value));
  }

  /** Returns a constant of any integer type, those beyond {@code long} included. */
  public static Column constant(Type type, BigInteger value) {
    return constant(type, Memory.of(Encoding.integer(type, value)));
  }

  /** Returns a {@link Type#BOOL} constant. */
  public static Column constantBool(boolean value) {
    return constant(Type.BOOL, Memory.of(new boolean[] {value}));
  }

  /** Returns a {@link Type#F32} constant. */
  public static Column constantF32(float value) {
    return constant(Type.F32, Memory.of(new float[] {value}));
  }

  /** Returns a {@link Type#F64} constant. */
  public static Column constantF64(double value) {
    return constant(Type.F64, Memory.of(new double[] {value}));
  }

  /** Returns a {@link Type#BYTES} constant. */
  public static Column constantBytes(byte[] value) {
    return constant(Storage.strings(Layout.CONSTANT, null, Memory.of(value.clone()), null));
  }

  /** Returns the null constant, which goes with every type. */
  public static Column constantNull() {
    return NULL;
  }

  private static Column constant(Type type, Memory value) {
    return constant(Storage.numbers(type, Layout.CONSTANT, value));
  }

  private static Column constant(Storage storage) {
    return new Column(storage, 1);
  }

  /** Returns this column with Arrow's nulls: row i is null if bit {@code offset + i} is clear. */
  public Column withValidity(Memory bits, long offset) {
    if (offset < 0 || offset > Long.MAX_VALUE - rows) {
      throw new IndexOutOfBoundsException("validity: the offset " + offset + " is out of range");
    }
    return with(new Nulls(bits.holding(offset + rows, "validity"), offset, false), dictionary);
  }

  /** Returns this column with Spark's nulls: row i is null if byte i is not 0. */
  public Column withNullBytes(Memory bytes) {
    return with(new Nulls(bytes.holding(rows * 8L, "null bytes"), 0, true), dictionary);
  }

  /** Returns a column whose rows are the {@code entries} that this one's integers index. */
  public Column withDictionary(Column entries) {
    if (entries.dictionary != null || entries.isConstant()) {
      throw new IllegalArgumentException("a dictionary cannot be a constant or have a dictionary");
    }
    return with(nulls, entries);
  }

  /**
   * Returns this column, or constant, with a unit. With a dictionary, it is that of the entries. An
   * ordered dictionary from Arrow stays one.
   */
  public Column withUnit(Unit unit) {
    return new Column(
        storage.unit == Abi.BSV_UNIT_RANK ? storage : storage.withUnit(unit),
        offset,
        rows,
        nulls,
        dictionary == null ? null : dictionary.withUnit(unit));
  }

  private Column with(Nulls nulls, Column dictionary) {
    if (isConstant()) {
      throw new IllegalArgumentException("a constant takes neither nulls nor a dictionary");
    }
    return new Column(storage, offset, rows, nulls, dictionary);
  }

  /** Returns {@code rows} rows from row {@code from} on. A constant returns itself. */
  public Column slice(int from, int rows) {
    if (isConstant()) {
      return this;
    }
    Objects.checkFromIndexSize(from, rows, this.rows);
    return new Column(
        storage,
        offset + storedBefore(from),
        rows,
        nulls == null ? null : nulls.skip(from),
        dictionary);
  }

  /** Counts the values that are stored for the rows before {@code row}. */
  private int storedBefore(int row) {
    if (!storage.isParquet() || nulls == null) {
      return row;
    }
    NativeLibrary.require();
    Batch before = new Batch(new Column(storage, offset, row, nulls, null));
    try {
      return Native.countValid(before.fields, before.arrays);
    } finally {
      Reference.reachabilityFence(before);
    }
  }

  /**
   * Decodes the selected rows of an encoded column of numbers, {@link Type#BOOL} or dictionary
   * codes, and returns them as a flat column over {@code values}. Codes keep their dictionary, and
   * run ends become codes of their own type.
   *
   * @param selection the rows to keep, or null for all
   * @param values receives a value for each row kept, in this column's own type; bits need whole
   *     longs
   * @param validity receives a set bit for each kept row that is not null; only a column with nulls
   *     needs it, or writes it
   * @throws BitsieveException if an output is too small or the page is malformed
   */
  public Column decode(long[] selection, Memory values, long[] validity) {
    return Decoder.values(this, selection, values, validity);
  }

  /** As {@link #decode} for a page of strings, which become {@link #spans} into the page. */
  public Column decodeSpans(long[] selection, int[] starts, int[] lengths, long[] validity) {
    return Decoder.spans(this, selection, starts, lengths, validity);
  }

  /**
   * Returns the same rows without the memory of rows that were sliced off, so that a copy is small.
   */
  Column trimmed() {
    Nulls nullsKept = nulls == null ? null : nulls.trimmed(rows);
    if (storage.bitsPerRow() == 0) {
      return new Column(storage, offset, rows, nullsKept, dictionary);
    }
    long lead = offset % 8;
    return new Column(
        storage.window(offset - lead, lead + rows), lead, rows, nullsKept, dictionary);
  }

  boolean reads(Memory memory) {
    return memory.overlaps(storage.values)
        || memory.overlaps(storage.data)
        || memory.overlaps(storage.sizes)
        || (nulls != null && memory.overlaps(nulls.memory))
        || (dictionary != null && dictionary.reads(memory));
  }

  /** Returns the type of the values: with a dictionary, that of its entries. */
  public Type type() {
    return dictionary == null ? storage.type : dictionary.type();
  }

  /** Returns the number of rows, which is 1 for a constant. */
  public int rows() {
    return rows;
  }

  boolean isConstant() {
    return storage.layout == Layout.CONSTANT;
  }

  private static long count(String name, int value) {
    if (value < 0) {
      throw new IllegalArgumentException(name + " is negative: " + value);
    }
    return value;
  }
}
