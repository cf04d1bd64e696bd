package dev.bitsieve.bench;

import dev.bitsieve.Bitsieve;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Searches one heap string for a byte that it lacks, to find where crossing JNI pays. */
@State(Scope.Thread)
public class OneString {
  @Param("64")
  public int length;

  private byte value = '@';
  private byte[] bytes;
  private UTF8String string;
  private UTF8String needle;

  @Setup
  public void fill() {
    bytes = new byte[length];
    string = UTF8String.fromBytes(bytes);
    needle = UTF8String.fromBytes(new byte[] {value});
  }

  @Benchmark
  public boolean bitsieve() {
    return Bitsieve.containsByte(bytes, Platform.BYTE_ARRAY_OFFSET, length, value);
  }

  @Benchmark
  public boolean spark() {
    return string.contains(needle);
  }

  @Benchmark
  public boolean words() {
    return WordSearch.containsByte(bytes, Platform.BYTE_ARRAY_OFFSET, length, value);
  }
}
