package dev.bitsieve.spark

import org.apache.spark.sql.execution.{FilterExec, ProjectExec}

/** What `spark.bitsieve.explain` logs about one filter. */
private[spark] object Explanation {

  /** An `IN` list can fill megabytes. */
  private val MaxCharacters = 200

  private val Names = Map[Place, String](Place.InScan -> "scan", Place.InOperator -> "bitsieve", Place.InSpark -> "Spark")

  /** @param split who has each conjunct, or why the whole filter stays with Spark */
  def of(filter: FilterExec, split: Either[String, ConjunctSplit]): String = {
    def shown(text: String) = {
      val redacted = filter.conf.stringRedactionPattern.fold(text)(_.replaceAllIn(text, "*********(redacted)"))
      if (redacted.length > MaxCharacters) redacted.take(MaxCharacters) + "..." else redacted
    }
    def line(who: String, condition: String, reason: Option[String]) =
      s"  ${who.padTo(10, ' ')}${shown(condition)}" + reason.fold("")(why => s": ${shown(why)}")

    val lines = split match {
      case Left(reason) => Seq(line("Spark", filter.condition.sql, Some(reason)))
      case Right(divided) =>
        divided.conjuncts.map(conjunct => line(Names(conjunct.place), conjunct.written.sql, conjunct.leftBecause)) ++
          divided.whySparkReads.map(reason => s"  Spark reads the files: ${shown(reason)}")
    }
    val input = filter.child match {
      case projection: ProjectExec => projection.child
      case other => other
    }
    (s"The filter over ${input.nodeName.trim} runs as follows." +: lines).mkString("\n")
  }
}
