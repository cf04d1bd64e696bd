package dev.bitsieve.spark

import java.util.UUID

import org.apache.spark.sql.catalyst.expressions.Attribute

/** The filters that this JVM has compiled, so that the tasks of a stage share one. */
private[spark] object CompiledFilters {

  /** More than the stages that an executor works on at once. One that is evicted is compiled again. */
  private val Capacity = 64

  private val recent = new java.util.LinkedHashMap[UUID, Entry](Capacity, 0.75f, /* accessOrder = */ true)

  /** For each step, what `start` makes of its translation, or None if Spark must run it. */
  def open[T](id: UUID, steps: Seq[Step], columns: Seq[Attribute])(start: Translation => T): Seq[Option[T]] = {
    val (entry, evicted) = recent.synchronized {
      val entry = recent.computeIfAbsent(id, _ => new Entry)
      (entry, if (recent.size > Capacity) Some(recent.remove(recent.keySet.iterator.next())) else None)
    }
    evicted.foreach(_.evict())
    entry.open(compile(steps, columns), start)
  }

  private def compile(steps: Seq[Step], columns: Seq[Attribute]): Seq[Option[Translation]] = {
    Log.logger.debug("Compiling a filter")
    steps.map { step =>
      // The driver took each conjunct, but did not know its subqueries' values or this JVM's locale.
      def report(reason: String) = Log.logger.info(s"Spark runs a step that was planned for bitsieve: $reason")
      if (step.native) Translator.translate(step.condition, columns).left.map(report).toOption else None
    }.toList
  }

  /** Has a lock of its own, so that a task waits only for the filter that it needs. */
  private final class Entry {
    private var translations: Option[Seq[Option[Translation]]] = None
    private var evicted = false

    def open[T](compile: => Seq[Option[Translation]], start: Translation => T): Seq[Option[T]] = synchronized {
      if (translations.isEmpty) translations = Some(compile)
      try translations.get.map(_.map(start))
      finally if (evicted) evict()
    }

    /** Frees the native memory now, since the garbage collector does not feel its weight. */
    def evict(): Unit = synchronized {
      translations.foreach(_.flatten.foreach(_.close()))
      translations = None
      evicted = true
    }
  }
}
