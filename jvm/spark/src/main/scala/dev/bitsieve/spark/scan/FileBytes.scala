package dev.bitsieve.spark.scan

import java.util.{Arrays, TreeMap}

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.spark.{TaskContext, TaskKilledException}
import org.apache.spark.unsafe.Platform

/**
 * A file's bytes for the native scan, through Hadoop's own stream.
 *
 * The scan asks for about a page at a time. Where a request is slow, as to an object store, we read ahead in blocks
 * that grow while the scan reads in order. They stay on the Java heap and within one row group's needed chunks, which
 * is what Spark's reader holds there, so the native memory stays at a few pages for each column.
 */
private[spark] final class FileBytes(path: Path, size: Long, hadoop: Configuration) extends AutoCloseable {
  import FileBytes._

  private val task = TaskContext.get()
  private val stream = path.getFileSystem(hadoop).open(path)
  private var isFar = !Option(path.toUri.getScheme).forall(_ == "file")

  /** What has been read and may be asked for, by its offset. No two overlap. */
  private val blocks = new TreeMap[Long, Array[Byte]]
  private var blockBytes = LeastBlockBytes
  private var scratch = Array.emptyByteArray

  /** Each run of neighbouring chunks that the scan needs, by its start. */
  private val runs = new TreeMap[Long, Run]
  private var groupStart = 0L
  private var failure: Option[Throwable] = None

  /** The file's last `count` bytes, which are kept with those before them, since the native scan reads the footer too. */
  def last(count: Int): Array[Byte] = {
    if (blocks.isEmpty || blocks.firstEntry.getValue.length < count) {
      val tail = new Array[Byte](math.min(size, math.max(count, TailBytes).toLong).toInt)
      val started = System.nanoTime()
      readFully(size - tail.length, tail, tail.length)
      isFar ||= System.nanoTime() - started > SlowReadNanos
      blocks.clear()
      blocks.put(size - tail.length, tail)
    }
    val tail = blocks.firstEntry.getValue
    Arrays.copyOfRange(tail, tail.length - count, tail.length)
  }

  /** Tells, for each row group, the ranges that the scan may need. */
  def expect(groups: Seq[Seq[(Long, Long)]]): Unit =
    for (chunks <- groups.map(_.sorted); (start, end) <- chunks) {
      val group = chunks.head._1
      Option(runs.floorEntry(start)).filter(run => run.getValue.groupStart == group && start <= run.getValue.end) match {
        case Some(run) => runs.put(run.getKey, run.getValue.copy(end = math.max(end, run.getValue.end)))
        case None => runs.put(start, Run(start, end, group))
      }
    }

  /** The native scan calls this, with memory for `count` bytes at `address`. False means that it failed. */
  def read(offset: Long, address: Long, count: Long): Boolean =
    try {
      // A scan that finds no row may read a whole split in one call.
      if (task.isInterrupted() || task.isCompleted()) throw new TaskKilledException
      var done = 0L
      while (done < count) done += readSome(offset + done, address + done, count - done)
      true
    } catch {
      case cause: Throwable =>
        failure = Some(cause)
        false
    }

  /** Throws what the stream threw, in place of the native scan's report of it. */
  def withItsFailure[T](call: => T): T =
    try call
    catch { case reported: Exception => throw failure.getOrElse(reported) }

  private def readSome(offset: Long, address: Long, count: Long): Long = {
    def give(bytes: Array[Byte], from: Long, available: Long) = {
      Platform.copyMemory(bytes, Platform.BYTE_ARRAY_OFFSET + from, null, address, math.min(count, available))
      math.min(count, available)
    }
    Option(blocks.floorEntry(offset)).filter(block => offset < block.getKey + block.getValue.length) match {
      case Some(block) => give(block.getValue, offset - block.getKey, block.getKey + block.getValue.length - offset)
      case None if isFar =>
        readAhead(offset, count)
        readSome(offset, address, count)
      case None =>
        val part = math.min(count, ScratchBytes.toLong).toInt
        if (scratch.length < part) scratch = new Array(math.min(2 * part, ScratchBytes))
        readFully(offset, scratch, part)
        give(scratch, 0, part.toLong)
    }
  }

  /** Adds a block that holds the byte at `offset`. */
  private def readAhead(offset: Long, count: Long): Unit = {
    // Page indexes and Bloom filters lie outside the chunks.
    val run = Option(runs.floorEntry(offset)).map(_.getValue).filter(offset < _.end)
    // Columns are read side by side, so a short gap within a run is the rest of a chunk, and will be asked for.
    val gapStart = run.fold(offset)(within => math.max(within.start, offset - LeastBlockBytes))
    val continued = Option(blocks.lowerEntry(offset)).map(block => block.getKey + block.getValue.length).filter(_ >= gapStart)
    if (continued.isDefined) blockBytes = math.min(2 * blockBytes, MostBlockBytes)
    run.filter(_.groupStart != groupStart).foreach { entered =>
      groupStart = entered.groupStart
      blocks.headMap(groupStart).clear()
    }
    val start = continued.getOrElse(offset)
    val wished = run.fold(offset + LeastBlockBytes)(within => math.min(offset + blockBytes, within.end))
    val nextHeld = Option(blocks.higherEntry(offset)).fold(size)(_.getKey)
    val end = Seq(math.max(wished, offset + count), start + MostBlockBytes, nextHeld).min
    val block = new Array[Byte]((end - start).toInt)
    readFully(start, block, block.length)
    blocks.put(start, block)
  }

  // As Spark's reader does. A positioned read opens the file anew on some file systems.
  private def readFully(offset: Long, into: Array[Byte], count: Int): Unit = {
    if (stream.getPos != offset) stream.seek(offset)
    stream.readFully(into, 0, count)
  }

  override def close(): Unit = stream.close()
}

private object FileBytes {
  private final case class Run(start: Long, end: Long, groupStart: Long)

  /** What the native scan reads first, in search of the footer. */
  private val TailBytes = 64 << 10

  /** A local file system that takes this long over the tail is a mount of something far. */
  private val SlowReadNanos = 10L * 1000 * 1000

  /** It stays in the processor's cache between the stream and the scan. */
  private val ScratchBytes = 256 << 10

  // The larger is the most that Spark's reader asks for at once.
  private val LeastBlockBytes = 1 << 20
  private val MostBlockBytes = 8 << 20
}
