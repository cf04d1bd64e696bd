package dev.bitsieve.spark

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.ExecSubqueryExpression
import org.apache.spark.sql.types._

/** Which of Spark's expressions can fail on some row, or have effects. Any that we do not know can. */
private[spark] object Failures {

  def possibleIn(expression: Expression): Boolean = expression.exists(possibleAt)

  /** Whether one row can have effects, or take any time at all, as a regular expression that backtracks can. */
  def isUnbounded(expression: Expression): Boolean = expression.exists {
    case _: UserDefinedExpression | _: RLike | _: RegExpExtractBase | _: RegExpReplace | _: StringSplit => true
    case _ => false
  }

  /**
   * The index of the first conjunct that must stay in Spark's own filter because it shares work.
   *
   * Newer releases compute a repeated subexpression once, ahead of the first conjunct that holds it.
   * There it can fail on a row that an `OR` or a `CASE` would have kept from it. A cast or arithmetic
   * that the conjunct evaluates for every row anyway is no obstacle, and is cheap to repeat.
   */
  def firstSharingWork(conjuncts: Seq[Expression]): Option[Int] = {
    val fallible = conjuncts.map(_.collect { case node if possibleAt(node) => node.canonicalized })
    val uses = fallible.flatten.groupBy(identity)
    val evaluatedBy = conjuncts.scanLeft(Set.empty[Expression])(_ ++ alwaysEvaluated(_).map(_.canonicalized)).tail
    val first = fallible.zip(evaluatedBy).indexWhere { case (nodes, evaluated) =>
      nodes.exists(node => uses(node).size > 1 && !evaluated(node))
    }
    Some(first).filter(_ >= 0)
  }

  /** The casts and arithmetic that no row gets past `expression` without. */
  private def alwaysEvaluated(expression: Expression): List[Expression] = {
    // A null on one side spares the other.
    def soleVariable = expression.children.filterNot(child => child.isInstanceOf[Literal] && !child.nullable) match {
      case Seq(variable) => alwaysEvaluated(variable)
      case _ => Nil
    }
    expression match {
      case _: Cast | _: BinaryArithmetic => expression :: soleVariable
      case _: BinaryComparison => soleVariable
      case _: Not | _: And | _: Or | _: In | _: InSet => alwaysEvaluated(expression.children.head)
      case _ => Nil
    }
  }

  private def possibleAt(node: Expression): Boolean = node match {
    case _: Attribute | _: Literal | _: Alias | _: ExecSubqueryExpression => false
    case _: GetStructField | _: CreateNamedStruct | _: KnownNotNull => false
    case _: And | _: Or | _: Not | _: IsNull | _: IsNotNull | _: IsNaN => false
    case _: Coalesce | _: If | _: CaseWhen => false
    case _: BinaryComparison | _: In | _: InSet | _: StringPredicate => false
    case _: Length | _: OctetLength | _: Lower | _: Upper | _: Substring => false
    case _: String2TrimExpression | _: StringInstr | _: StringLocate | Padded(_, _) => false
    case _: BloomFilterMightContain | _: XxHash64 => false
    case _: GetDateField | _: Hour | _: Minute => false
    // A malformed literal fails the query before any row is read.
    case _: MultiLikeBase => false
    case search: StringRegexExpression => !search.right.isInstanceOf[Literal]
    case cast: Cast => !alwaysSucceeds(cast.child.dataType, cast.dataType)
    case _ => true
  }

  private def alwaysSucceeds(from: DataType, to: DataType): Boolean = from match {
    case _: NumericType => to == DoubleType || Cast.canUpCast(from, to)
    case TimestampType | TimestampNTZType => to == DateType
    case _ => false
  }
}
