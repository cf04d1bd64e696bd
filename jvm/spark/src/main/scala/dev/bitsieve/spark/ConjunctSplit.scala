package dev.bitsieve.spark

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.execution.FilterExec

/**
 * @param written
 *   as the filter has it
 * @param resolved
 *   over the scan's columns
 * @param verdict
 *   what bitsieve needs to run it, or why Spark does
 * @param inScan
 *   whether bitsieve's Parquet scan takes it
 */
private[spark] final case class Conjunct(
    written: Expression,
    resolved: Expression,
    verdict: Either[String, Needs],
    inScan: Boolean = false) {

  def isNative: Boolean = verdict.isRight

  def place: Place = if (inScan) Place.InScan else if (isNative) Place.InOperator else Place.InSpark

  def canFail: Boolean = !verdict.exists(_.answersEveryRow) && Failures.possibleIn(resolved)

  def leftBecause: Option[String] = verdict.left.toOption

  /** Leaves it to Spark. If it was Spark's already, the first reason stands. */
  def leave(reason: String): Conjunct = copy(verdict = verdict.flatMap(_ => Left(reason)))
}

/** Who tests a conjunct. The operator also tests the scan's, on the files that Spark reads. */
private[spark] sealed trait Place

private[spark] object Place {
  case object InScan extends Place
  case object InOperator extends Place
  case object InSpark extends Place
}

/** Consecutive conjuncts that are tested together, on the rows that passed the steps before. */
private[spark] final case class Step(condition: Expression, place: Place)

/**
 * A filter's conjuncts, in the order in which stock Spark runs them.
 *
 * That order is kept. So a conjunct that stays with Spark sees exactly the rows that it would have
 * seen, and fails where it would have failed, and no search runs on rows that Spark would have
 * dropped first. Our operator runs everything up to the last conjunct that bitsieve takes, and the
 * rest stays in a filter above.
 *
 * @param whySparkReads
 *   why the Parquet files under our operator are not read by bitsieve's scan
 */
private[spark] final case class ConjunctSplit(conjuncts: Seq[Conjunct], source: Source, whySparkReads: Option[String] = None) {
  private val ours = conjuncts.lastIndexWhere(_.isNative) + 1

  val rest: Seq[Expression] = conjuncts.drop(ours).map(_.written)

  val steps: Seq[Step] = ConjunctSplit.runsOf(conjuncts.take(ours))(shareStep).map { run =>
    Step(ConjunctSplit.all(run.map(_.resolved)), run.head.place)
  }

  /** bitsieve reorders the conjuncts of a step, which only those that it always answers allow. */
  private def shareStep(first: Conjunct, second: Conjunct): Boolean = (first.verdict, second.verdict) match {
    case (Right(one), Right(other)) =>
      one.answersEveryRow && other.answersEveryRow && first.inScan == second.inScan && !source.copies
    case _ => !first.isNative && !second.isNative
  }
}

private[spark] object ConjunctSplit extends PredicateHelper {

  def of(filter: FilterExec, scan: Scan, surroundings: Surroundings): ConjunctSplit = {
    val judged = inExecutionOrder(filter).map { written =>
      val resolved = scan.resolve(written)
      val verdict = Translator.needs(resolved, scan.plan.output).flatMap { needs =>
        scan.source.objection(needs).toLeft(needs)
      }
      Conjunct(written, resolved, verdict)
    }
    val reachable = firstBarrier(filter, judged, surroundings).fold(judged) { case (index, reason) =>
      judged.take(index) ++ judged.drop(index).map(_.leave(reason))
    }
    val runs = runsOf(reachable)(_.isNative == _.isNative)
    val paying = runs.zipWithIndex.flatMap { case (run, index) =>
      whyNotWorthIt(run.flatMap(_.verdict.toSeq), isFirst = index == 0).fold(run)(reason => run.map(_.leave(reason)))
    }
    ConjunctSplit(paying, scan.source)
  }

  /** A balanced tree, which keeps the order and is shallow however many conjuncts there are. */
  def all(conjuncts: Seq[Expression]): Expression = buildBalancedPredicate(conjuncts, And)

  def conjuncts(condition: Expression): Seq[Expression] = splitConjunctivePredicates(condition)

  /**
   * Spark's generated code runs conjuncts as written, but for `IS NOT NULL`. It tests a column for
   * null just before another conjunct reads it, and leaves the other null tests to the end.
   */
  private def inExecutionOrder(filter: FilterExec): Seq[Expression] = {
    val (nullTests, others) = conjuncts(filter.condition).partition {
      case test: IsNotNull => isNullIntolerant(test.child)
      case _ => false
    }
    val notNull = AttributeSet(nullTests)
    var tested = AttributeSet.empty
    val ordered = others.toList.flatMap { conjunct =>
      val untested = conjunct.references.intersect(notNull) -- tested
      tested ++= untested
      untested.toSeq.map(IsNotNull(_)) :+ conjunct
    }
    ordered ++ nullTests.filter {
      case IsNotNull(column: Attribute) => !tested.contains(column)
      case _ => true
    }
  }

  /** The first conjunct that must stay in Spark's own filter, with all that follow it, and why. */
  private def firstBarrier(filter: FilterExec, judged: Seq[Conjunct], surroundings: Surroundings): Option[(Int, String)] = {
    val conjuncts = judged.map(_.resolved)
    def first(test: Expression => Boolean) = Some(conjuncts.indexWhere(test)).filter(_ >= 0)
    val barriers = Seq(
      first(Failures.possibleIn).filterNot(_ => surroundings.runsAsGeneratedCode(filter)).map(_ => 0) ->
        "a conjunct can fail, and Spark may run it without whole-stage code, which shows it other rows",
      first(!_.deterministic) ->
        "it follows a conjunct that is not deterministic",
      // A step runs on a whole batch, of which the limit may need only a few rows.
      Some(judged.indexWhere(c => !c.isNative && Failures.isUnbounded(c.resolved))).filter(_ >= 0 && surroundings.hasLimit) ->
        "it follows a user's function or one of Spark's regular expressions in a query with a LIMIT",
      Failures.firstSharingWork(conjuncts) ->
        "it holds or follows a repeated expression that can fail, which Spark computes once")
    barriers.collect { case (Some(index), reason) => index -> reason }.sortBy(_._1).headOption
  }

  /** Judges a run of conjuncts that bitsieve could take. One after Spark's costs a pass over the rows. */
  private def whyNotWorthIt(run: Seq[Needs], isFirst: Boolean): Option[String] =
    // Alone, these are mostly inferred from joins, and keep nearly every row.
    if (run.forall(_.onlyTestsNulls)) Some("a null test alone gains nothing")
    else if (isFirst || run.exists(_.isCostly)) None
    else Some("it follows a conjunct that stays with Spark, and is too cheap to gain there")

  /** Cuts `items` wherever two neighbours do not belong together. */
  private def runsOf[T](items: Seq[T])(together: (T, T) => Boolean): List[List[T]] = {
    val runs = mutable.ArrayBuffer.empty[mutable.ArrayBuffer[T]]
    for (item <- items) {
      if (runs.isEmpty || !together(runs.last.last, item)) runs += mutable.ArrayBuffer.empty[T]
      runs.last += item
    }
    runs.map(_.toList).toList
  }
}
