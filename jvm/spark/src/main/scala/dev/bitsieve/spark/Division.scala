package dev.bitsieve.spark

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution.{ExecSubqueryExpression, FilterExec}
import org.apache.spark.sql.types.NumericType

/** A filter's conjuncts, divided into those that bitsieve runs first and those that Spark keeps. */
private[spark] final case class Division(ours: Expression, rest: Option[Expression])

/**
 * A conjunct that can fail, or has effects, must see the rows that stock Spark would show it.
 * Spark's generated code runs conjuncts in order, but delays each `IS NOT NULL` until another
 * conjunct reads that column. So we take only conjuncts that precede the first such one, and only
 * the null tests of their columns.
 */
private[spark] object Division extends PredicateHelper {

  def of(filter: FilterExec, source: Source): Option[Division] = {
    val input = filter.child.output
    val conjuncts = splitConjunctivePredicates(filter.condition)
    val translatable = conjuncts.filter(Translator.accepts(_, input)).toSet
    def harmless(conjunct: Expression) = translatable(conjunct) || cannotFail(conjunct)

    val taken = conjuncts
      .takeWhile(conjunct => isDelayed(conjunct) || harmless(conjunct))
      .filter(conjunct => translatable(conjunct) && pays(conjunct, source))
    val read = AttributeSet(taken)
    val nullTests = input.zip(filter.output).collect {
      case (before, after) if read.contains(before) && before.nullable && !after.nullable =>
        IsNotNull(before)
    }
    val ours = nullTests ++ taken
    val done = ExpressionSet(ours)
    val rest = conjuncts.filterNot(conjunct => conjunct.deterministic && done.contains(conjunct))

    if (taken.isEmpty || !(rest.forall(harmless) || runsAsGeneratedCode(filter))) None
    else {
      Some(Division(all(ours), rest.reduceOption(And))).filter(d => Translator.accepts(d.ours, input))
    }
  }

  /** A balanced tree, which keeps the order and is shallow however many conjuncts there are. */
  def all(conjuncts: Seq[Expression]): Expression = buildBalancedPredicate(conjuncts, And)

  def conjuncts(condition: Expression): Seq[Expression] = splitConjunctivePredicates(condition)

  private def isDelayed(conjunct: Expression): Boolean = conjunct match {
    case test: IsNotNull => isNullIntolerant(test.child)
    case _ => false
  }

  private def pays(conjunct: Expression, source: Source): Boolean = conjunct match {
    // Alone, these are mostly inferred from joins, and keep nearly every row.
    case _: IsNotNull => false
    // We translate lengths only so that a NOT or OR around `LIKE 'a%b'` need not stay with Spark.
    case BinaryComparison(_: Length | _: OctetLength, _) => false
    case _ => conjunct.references.nonEmpty && conjunct.references.forall(a => source.lends(a.dataType))
  }

  /** Outside whole-stage code, the right of an AND also sees the rows whose left is NULL. */
  private def runsAsGeneratedCode(filter: FilterExec): Boolean =
    filter.conf.wholeStageEnabled && !filter.condition.exists {
      case _: LeafExpression => false
      case expression => expression.isInstanceOf[CodegenFallback]
    }

  private def cannotFail(conjunct: Expression): Boolean = !conjunct.exists {
    case _: Attribute | _: Literal | _: ExecSubqueryExpression | _: GetStructField => false
    case _: And | _: Or | _: Not | _: IsNull | _: IsNotNull | _: IsNaN | _: Coalesce => false
    case _: BinaryComparison | _: In | _: InSet | _: StringPredicate => false
    case _: Length | _: OctetLength | _: Lower | _: Upper | _: Substring => false
    case cast: Cast =>
      val from = cast.child.dataType
      !(from.isInstanceOf[NumericType] && Cast.canUpCast(from, cast.dataType))
    case _ => true
  }
}
