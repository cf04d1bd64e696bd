package dev.bitsieve.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bitsieve.Column;
import dev.bitsieve.Masks;
import dev.bitsieve.Memory;
import dev.bitsieve.TextPattern;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Searches the lines of a file, held as Spark's heap vectors hold them, and writes a mask. */
@State(Scope.Thread)
@OperationsPerInvocation(BatchContains.ROWS)
public class BatchContains {
  static final int ROWS = 4096;

  @Param("")
  public String file;

  /** In brackets, since JMH trims its parameters. */
  @Param("")
  public String needle;

  private final long[] mask = Masks.allocate(ROWS);
  private final Batch[] batches = new Batch[2];
  private int turn;
  private UTF8String text;
  private TextPattern pattern;

  private static final class Batch {
    final int[] starts = new int[ROWS];
    final int[] lengths = new int[ROWS];
    final UTF8String[] strings = new UTF8String[ROWS];
    final byte[] data;

    Batch(List<String> lines) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      for (int row = 0; row < ROWS; row++) {
        starts[row] = bytes.size();
        bytes.writeBytes(lines.get(row).getBytes(UTF_8));
        lengths[row] = bytes.size() - starts[row];
      }
      data = bytes.toByteArray();
      Arrays.setAll(strings, row -> UTF8String.fromBytes(data, starts[row], lengths[row]));
    }
  }

  @Setup
  public void load() throws IOException {
    List<String> lines = Files.readAllLines(Path.of(file));
    if (lines.size() < batches.length * ROWS) {
      throw new IllegalArgumentException(
          file + " has fewer than " + batches.length * ROWS + " lines");
    }
    Arrays.setAll(batches, index -> new Batch(lines.subList(index * ROWS, lines.size())));
    text = UTF8String.fromString(needle.substring(1, needle.length() - 1));
    pattern = TextPattern.contains(text.toString());
  }

  @TearDown
  public void close() {
    pattern.close();
  }

  /** Checks that the contenders agree, and returns the share of rows that match. */
  double hitRate() {
    int hits = 0;
    for (int index = 0; index < batches.length; index++) {
      turn = index;
      long[] expected = spark().clone();
      turn = index;
      boolean agree = Arrays.equals(expected, bitsieve());
      turn = index;
      if (!agree || (text.numBytes() == 1 && !Arrays.equals(expected, words()))) {
        throw new IllegalStateException("the contenders disagree on " + needle + " in " + file);
      }
      hits += Arrays.stream(expected).mapToInt(Long::bitCount).sum();
    }
    return (double) hits / (batches.length * ROWS);
  }

  /** Alternates batches, which is too many branches for the predictor to learn. */
  private Batch next() {
    return batches[turn++ & 1];
  }

  @Benchmark
  public long[] bitsieve() {
    Batch batch = next();
    Column column =
        Column.spans(
            Memory.of(batch.starts), Memory.of(batch.lengths), Memory.of(batch.data), ROWS);
    pattern.run(column, mask);
    return mask;
  }

  @Benchmark
  public long[] spark() {
    UTF8String[] strings = next().strings;
    for (int first = 0; first < ROWS; first += 64) {
      long word = 0;
      for (int row = first; row < first + 64; row++) {
        word |= (strings[row].contains(text) ? 1L : 0L) << row;
      }
      mask[first / 64] = word;
    }
    return mask;
  }

  @Benchmark
  public long[] words() {
    Batch batch = next();
    byte value = text.getByte(0);
    for (int first = 0; first < ROWS; first += 64) {
      long word = 0;
      for (int row = first; row < first + 64; row++) {
        long offset = Platform.BYTE_ARRAY_OFFSET + batch.starts[row];
        boolean found = WordSearch.containsByte(batch.data, offset, batch.lengths[row], value);
        word |= (found ? 1L : 0L) << row;
      }
      mask[first / 64] = word;
    }
    return mask;
  }
}
