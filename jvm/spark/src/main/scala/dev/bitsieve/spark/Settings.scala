package dev.bitsieve.spark

import scala.util.Try

import org.apache.spark.sql.internal.SQLConf

/** Each is read only where it matters, so that a bad value does not also fail the SET that mends it. */
private[spark] object Settings {
  val ScanEnabled = "spark.bitsieve.scan.enabled"
  val Verify = "spark.bitsieve.verify"

  def enabled(conf: SQLConf): Boolean = boolean(conf, "spark.bitsieve.enabled", default = true)

  def explain(conf: SQLConf): Boolean = boolean(conf, "spark.bitsieve.explain", default = false)

  def scanEnabled(conf: SQLConf): Boolean = boolean(conf, ScanEnabled, default = true)

  /** The share of splits to read both ways. */
  def verify(conf: SQLConf): Double = {
    val value = conf.getConfString(Verify, "0").trim
    Try(value.toDouble).toOption.filter(share => share >= 0 && share <= 1).getOrElse(reject(Verify, "from 0 to 1", value))
  }

  private def boolean(conf: SQLConf, key: String, default: Boolean): Boolean =
    conf.getConfString(key, default.toString).trim match {
      case value if value.equalsIgnoreCase("true") => true
      case value if value.equalsIgnoreCase("false") => false
      case value => reject(key, "true or false", value)
    }

  private def reject(key: String, allowed: String, value: String): Nothing =
    throw new IllegalArgumentException(s"$key must be $allowed, not '$value'")
}
