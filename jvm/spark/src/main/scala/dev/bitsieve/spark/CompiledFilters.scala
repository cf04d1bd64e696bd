package dev.bitsieve.spark

/** The filters that this JVM has compiled, so that the tasks of a stage share them. */
private[spark] object CompiledFilters {

  /** More than the stages that an executor works on at once. One that is evicted is compiled again. */
  private val Capacity = 64

  private val recent = new java.util.LinkedHashMap[Any, Entry[Any]](Capacity, 0.75f, /* accessOrder = */ true)

  /** Calls `start` with what `compile` gave for this key, which is not freed until `start` returns. */
  def use[F, T](key: Any, compile: => F)(free: F => Unit)(start: F => T): T = {
    val (entry, evicted) = recent.synchronized {
      val entry = recent.computeIfAbsent(key, _ => new Entry(free).asInstanceOf[Entry[Any]]).asInstanceOf[Entry[F]]
      (entry, if (recent.size > Capacity) Some(recent.remove(recent.keySet.iterator.next())) else None)
    }
    evicted.foreach(_.release())
    val compiled = entry.acquire(compile)
    try start(compiled)
    finally entry.release()
  }

  /** Has a lock of its own, so that a task waits only for the filter that it needs. */
  private final class Entry[F](free: F => Unit) {
    private var compiled: Option[F] = None

    /** The map counts as one, until it evicts the entry. */
    private var users = 1

    def acquire(compile: => F): F = synchronized {
      if (compiled.isEmpty) {
        Log.logger.debug("Compiling a filter")
        compiled = Some(compile)
      }
      users += 1
      compiled.get
    }

    /** The last user frees the native memory at once, since the garbage collector does not feel its weight. */
    def release(): Unit = synchronized {
      users -= 1
      if (users == 0) {
        compiled.foreach(free)
        compiled = None
      }
    }
  }
}
