package dev.bitsieve.spark

import java.nio.{ByteBuffer, ByteOrder}

import dev.bitsieve.{Column, Expr, Type}
import dev.bitsieve.spark.Refusal.{refuse, refuseIf}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/** Translates `might_contain`, with which a join drops rows that its other side lacks. */
private[spark] final class BloomFilters(state: TranslationState, operands: Operands) {
  import BloomFilters._

  def mightContain(e: BloomFilterMightContain): Expr = {
    refuseIf(!Natives.available, Natives.WhyUnavailable)
    val (key, seed) = e.valueExpression match {
      case hash: XxHash64 if hash.children.size == 1 => hash.children.head -> hash.seed
      case _ => refuse("the key of the Bloom filter is not the xxhash64 of one value")
    }
    val value = hashed(key)
    state.isCostly = true
    e.bloomFilterExpression match {
      case Literal(null, _) => Expr.literal(Column.constantNull())
      // It stands for a subquery that has not run yet.
      case Literal(bytes: Array[Byte], _) if bytes.isEmpty => value.isNull
      case Literal(bytes: Array[Byte], _) =>
        val context = describe(ByteBuffer.wrap(bytes), seed, Values.typeOf(key.dataType).contains(Type.BYTES), isLong(key))
        state.contexts += context
        val test = value.unsafeTest(Natives.library.bloomTest(), Natives.library.address(context))
        // The hash of a null is the seed, which is looked up like any other.
        val keepsNulls = e.withNewChildren(Seq(e.bloomFilterExpression, Literal(seed))).eval() == true
        if (keepsNulls) Expr.or(value.isNull, test) else Expr.and(Expr.not(value.isNull), test)
      case _ => refuse("the Bloom filter is not the result of a subquery")
    }
  }

  private def hashed(key: Expression): Expr = {
    val value = operands(key)
    refuseIf(!Values.typeOf(key.dataType).exists(Hashable), s"bitsieve has no hash of ${key.dataType.simpleString}")
    value
  }
}

private object BloomFilters {
  private val Hashable = Set(Type.I8, Type.I16, Type.I32, Type.I64, Type.BYTES)

  /** The words of `Header` in the native crate. */
  private val HeaderWords = 6

  /** Spark hashes the other integers as 32 bits. */
  private def isLong(key: Expression): Boolean =
    key.dataType.isInstanceOf[DecimalType] || Values.typeOf(key.dataType).contains(Type.I64)

  /**
   * The test's context: a header and then the bits, all as native words. It is a direct buffer, so that it lives for as
   * long as anything that runs the filter refers to it.
   */
  private def describe(serialized: ByteBuffer, keySeed: Long, isBytes: Boolean, isLong: Boolean): ByteBuffer = {
    val version = serialized.getInt
    refuseIf(version != 1 && version != 2, s"bitsieve does not know version $version of the Bloom filter")
    val probes = serialized.getInt
    val seed = if (version == 1) 0 else serialized.getInt
    val words = serialized.getInt
    refuseIf(words <= 0 || words.toLong * 8 != serialized.remaining, "the Bloom filter is malformed")
    val keyBytes = if (isBytes) 0L else if (isLong) 8L else 4L
    // A direct buffer is aligned as malloc aligns it.
    val context = ByteBuffer.allocateDirect(Math.multiplyExact(HeaderWords + words, 8)).order(ByteOrder.nativeOrder)
    context.asLongBuffer
      .put(Array(version.toLong, probes.toLong, seed.toLong, keySeed, keyBytes, words.toLong))
      .put(serialized.asLongBuffer)
    context
  }
}
