package dev.bitsieve

/** Lends the extension what the Java library keeps to its package. */
private[bitsieve] object FilterAddress {

  /** Calls `use` with the filter's `bsv_filter *`, which is valid until it returns. */
  def lend[T](filter: Filter)(use: Long => T): T = {
    val address = filter.handle.acquire()
    try use(address)
    finally filter.handle.release()
  }
}
