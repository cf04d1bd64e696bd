package dev.bitsieve.spark

/** The releases that this jar runs on. */
private[spark] object BuiltFor {
  final val Spark = "4"
  final val Scala = "2.13"
}
