package dev.bitsieve.spark.scan

import java.io.Closeable
import java.util.concurrent.ThreadLocalRandom

import scala.util.control.NonFatal

import dev.bitsieve.spark.{Log, Natives, Refusal, UntilTaskEnds}
import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Decides who reads each split. bitsieve raises no error of its own for a file: whatever goes wrong, Spark's reader
 * takes over, and gives the rest of the rows or its own error.
 */
private[scan] final class SplitReader(
    request: ScanRequest,
    schema: StructType,
    partitionSchema: StructType,
    settings: ScanSettings,
    bySpark: PartitionedFile => Iterator[InternalRow])
    extends (PartitionedFile => Iterator[InternalRow])
    with Serializable {

  // Spark passes batches off as rows, and so must we.
  override def apply(file: PartitionedFile): Iterator[InternalRow] = {
    val opened =
      try Right(open(file))
      catch {
        case refusal: Refusal => Left(refusal.getMessage)
        case NonFatal(failure) => Left(failure.toString)
      }
    opened match {
      case Right(native) =>
        request.metrics.nativeSplits += 1
        new Batches(file, native).asInstanceOf[Iterator[InternalRow]]
      case Left(reason) =>
        if (settings.explains) Log.logger.warn(s"Spark reads ${file.urlEncodedPath}: $reason")
        request.metrics.sparkSplits += 1
        bySpark(file)
    }
  }

  private def open(file: PartitionedFile): UntilTaskEnds[NativeSplit] = {
    Refusal.refuseIf(!Natives.available, "this executor has no native scan")
    new UntilTaskEnds(NativeSplit.open(file, request, schema, partitionSchema, settings))
  }

  /** Spark closes it when it moves on to the next file. */
  private final class Batches(file: PartitionedFile, native: UntilTaskEnds[NativeSplit])
      extends Iterator[ColumnarBatch]
      with Closeable {

    private val isVerified = ThreadLocalRandom.current.nextDouble() < settings.verifiedShare
    private var fromSpark: Option[Iterator[ColumnarBatch]] = None
    private var verifier: Option[Verifier] = None
    private var takenOver: Option[Iterator[ColumnarBatch]] = None
    private var batchesGiven = 0L
    private var waiting: Option[ColumnarBatch] = None
    private var hasEnded = false

    override def hasNext: Boolean = {
      if (waiting.isEmpty && !hasEnded && takenOver.isEmpty) advance()
      waiting.isDefined || takenOver.exists(_.hasNext)
    }

    override def next(): ColumnarBatch = {
      if (!hasNext) throw new NoSuchElementException
      val batch = waiting.getOrElse(takenOver.get.next())
      waiting = None
      batch
    }

    private def advance(): Unit = {
      if (isVerified && verifier.isEmpty) verifier = Some(newVerifier(native.get))
      try waiting = native.get.next()
      catch { case NonFatal(failure) if !TaskContext.get().isInterrupted() => takeOver(failure) }
      if (takenOver.isEmpty) {
        verifier.foreach(waiting.fold[Verifier => Unit](_.checkEnd())(batch => _.check(batch)))
        hasEnded = waiting.isEmpty
        batchesGiven += 1
      }
      if (waiting.isEmpty) native.close()
    }

    private def takeOver(failure: Throwable): Unit = {
      Log.logger.warn(s"Spark's reader takes over ${file.urlEncodedPath}, on which bitsieve's scan failed: $failure")
      request.metrics.sparkSplits += 1
      native.close()
      takenOver = Some(verifier.map(_.rest).getOrElse(if (batchesGiven == 0) startSpark() else replay()))
    }

    /** Spark's reader skips other pages than ours, so the place is found by matching the rows that were given. */
    private def replay(): Iterator[ColumnarBatch] = {
      val again =
        try open(file)
        catch { case NonFatal(failure) => failAsSpark(failure) }
      try {
        val matcher = newVerifier(again.get)
        var matched = 0L
        while (matched < batchesGiven) {
          val batch =
            try again.get.next().get
            catch { case NonFatal(failure) => failAsSpark(failure) }
          matcher.check(batch)
          matched += 1
        }
        matcher.rest
      } finally again.close()
    }

    /** If the file cannot be read a second time either, Spark's reader is likely to say why in its own words. */
    private def failAsSpark(failure: Throwable): Nothing = {
      fromSpark.getOrElse(startSpark()).foreach(_ => ())
      throw failure
    }

    private def newVerifier(split: NativeSplit): Verifier =
      new Verifier(file, request, split.isSettled, split.decoded, startSpark())

    private def startSpark(): Iterator[ColumnarBatch] = {
      fromSpark = Some(bySpark(file).asInstanceOf[Iterator[ColumnarBatch]])
      fromSpark.get
    }

    override def close(): Unit =
      try native.close()
      finally fromSpark.collect { case reader: Closeable => reader }.foreach(_.close())
  }
}
