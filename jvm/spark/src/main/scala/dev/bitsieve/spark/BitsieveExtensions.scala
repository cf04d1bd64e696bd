package dev.bitsieve.spark

import java.util.concurrent.atomic.AtomicBoolean

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.SparkSessionExtensions
import org.slf4j.{Logger, LoggerFactory}

/**
 * Runs filters over columnar scans on bitsieve. Name this class in `spark.sql.extensions`;
 * `spark.bitsieve.enabled=false` then turns it off for a query. Nothing else here is public API.
 *
 * This file must link on any Spark and any Scala, so it uses no Scala collection or closure, and
 * loads no other class of ours until it knows that the jar is the right one.
 */
class BitsieveExtensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    val scalaVersion = scala.util.Properties.versionNumberString
    if (SPARK_VERSION.startsWith(BuiltFor.Spark + ".") && scalaVersion.startsWith(BuiltFor.Scala + ".")) {
      Rules.inject(extensions)
    } else {
      Log.warnOnce(
        "this jar is for Spark " + BuiltFor.Spark + " with Scala " + BuiltFor.Scala +
          ", not Spark " + SPARK_VERSION + " with Scala " + scalaVersion)
    }
  }
}

private[spark] object Log {
  val logger: Logger = LoggerFactory.getLogger(classOf[BitsieveExtensions])

  private val warned = new AtomicBoolean

  /** Says why bitsieve cannot run, the first time in this JVM. */
  def warnOnce(cause: String): Unit =
    if (!warned.getAndSet(true)) logger.warn("bitsieve is leaving filters to Spark: " + cause)
}
