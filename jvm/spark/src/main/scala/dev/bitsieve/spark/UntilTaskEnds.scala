package dev.bitsieve.spark

import org.apache.spark.TaskContext

/**
 * Closes a resource when the task ends, however it ends, unless that was done before. A task keeps its listeners to
 * the last and may read thousands of partitions, so a closed one refers to nothing.
 */
private[spark] final class UntilTaskEnds[T <: AutoCloseable](private var resource: T) extends AutoCloseable {
  TaskContext.get().addTaskCompletionListener[Unit](_ => close())

  def get: T = synchronized {
    if (resource == null) throw new IllegalStateException("the task has ended")
    resource
  }

  override def close(): Unit = synchronized {
    val open = resource
    resource = null.asInstanceOf[T]
    if (open != null) open.close()
  }
}
