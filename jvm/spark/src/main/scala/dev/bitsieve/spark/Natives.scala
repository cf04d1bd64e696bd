package dev.bitsieve.spark

import java.nio.ByteBuffer

import dev.bitsieve.spark.scan.FileBytes

/**
 * The functions of the crate in `jvm/spark/native`, which trust their arguments. That library holds the Java library's
 * functions too, and is loaded in its place.
 */
private[spark] final class Natives {

  /** The address of the `bsv_test` that `BloomFilters` describes. */
  @native def bloomTest(): Long

  @native def address(direct: ByteBuffer): Long

  /**
   * Starts a scan, which shares `filter` and must be freed.
   *
   * @param inputs
   *   the leaf of each of the filter's columns
   * @param rowGroups
   *   each by the offset of its first column's first data page
   * @param leaves
   *   those to decode, in ascending order
   * @param conversions
   *   a `Form` and a factor for each of `leaves`
   * @param keys
   *   null, or the only values of `keyLeaf` that can pass, as they are stored
   */
  @native def open(
      source: FileBytes,
      size: Long,
      filter: Long,
      inputs: Array[Long],
      rowGroups: Array[Long],
      leaves: Array[Long],
      conversions: Array[Long],
      keyLeaf: Int,
      keys: Array[Array[Byte]],
      batchRows: Int): Long

  /** Null at the end. Otherwise the number of rows, and then what `VectorFiller` reads. The next call frees it. */
  @native def next(scan: Long): Array[Long]

  /** Frees a scan, and returns the row groups, pages and bytes that it passed over. */
  @native def free(scan: Long): Array[Long]
}

private[spark] object Natives {
  val library = new Natives

  /** False if the plain Java library was loaded instead, as `-Dbitsieve.library` can ask. */
  lazy val available: Boolean = Support.available && {
    try library.bloomTest() != 0
    catch { case _: UnsatisfiedLinkError => false }
  }

  val WhyUnavailable = "the native library that was loaded is the plain Java library's"
}
