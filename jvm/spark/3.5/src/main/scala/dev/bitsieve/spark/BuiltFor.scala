package dev.bitsieve.spark

/** The releases that this jar runs on. */
private[spark] object BuiltFor {
  final val Spark = "3.5"
  final val Scala = "2.12"
}
