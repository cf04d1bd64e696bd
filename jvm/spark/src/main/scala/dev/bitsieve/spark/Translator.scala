package dev.bitsieve.spark

import dev.bitsieve.{BitsieveException, Column, Expr, Filter, FloatOrder, ValueSet}
import dev.bitsieve.BitsieveException.Status
import dev.bitsieve.spark.Refusal.{refuse, refuseIf}
import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.execution.{ScalarSubquery => PlannedSubquery}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Turns Spark's conditions into bitsieve's filters. */
private[spark] object Translator {

  /** What bitsieve needs to run a conjunct, or why it cannot. */
  def needs(conjunct: Expression, columns: Seq[Attribute]): Either[String, Needs] =
    if (conjunct.references.isEmpty) Left("it reads no column")
    else {
      translate(withPlaceholders(conjunct), columns).map { translation =>
        translation.close()
        translation.needs
      }
    }

  /** Puts a literal in the place of each scalar subquery. Spark merges several into one struct. */
  def withSubqueries(condition: Expression)(literal: Expression => Literal): Expression = {
    def isSubquery(node: Expression): Boolean = node match {
      case field: GetStructField => isSubquery(field.child)
      case _ => node.isInstanceOf[PlannedSubquery]
    }
    condition.transformDown { case node if isSubquery(node) && Values.computedType(node.dataType).isDefined => literal(node) }
  }

  def translate(condition: Expression, columns: Seq[Attribute]): Either[String, Translation] =
    refusable(new TranslationState(columns, None), Refusals) { state =>
      val answer = state.own(Filter.compile(new Translator(state).predicate(condition), FloatOrder.SQL))
      val doubt = state.takeDoubt().map(Filter.compile(_, FloatOrder.SQL))
      state.disown(answer)
      val needs = Needs(state.inputs, state.isCostly, condition.isInstanceOf[IsNotNull], answersEveryRow = doubt.isEmpty)
      Translation(answer, doubt, needs, state.contexts.toList)
    }

  /** Whether the scan can take a conjunct, on a file that Spark wrote. */
  def runsOnPages(conjunct: Expression, columns: Seq[Attribute]): Boolean =
    translateForPages(Seq(withPlaceholders(conjunct)), columns, input => Stored.bySpark(input.dataType)).map(_.close()).isRight

  /** A file may hold a column in a type that does not go with the rest of an expression, so that is a refusal too. */
  def translateForPages(conditions: Seq[Expression], columns: Seq[Attribute], file: Input => Option[Stored]): Either[String, PageFilter] =
    refusable(new TranslationState(columns, Some(file)), Refusals + Status.TYPE) { state =>
      val translator = new Translator(state)
      val parts = conditions.toList.map(condition => translator.predicate(condition) -> state.takeDoubt())
      val terms = parts.map { case (answer, doubt) => doubt.fold(answer)(Expr.or(answer, _)) }
      PageFilter(Filter.compile(Expr.and(terms: _*), FloatOrder.SQL), state.inputs, parts.map(_._2.isDefined), state.contexts.toList)
    }

  /** Subqueries have not run when a filter is planned, and any value of the type will do. */
  private def withPlaceholders(conjunct: Expression): Expression =
    withSubqueries(conjunct)(subquery => Literal.default(subquery.dataType))

  private def refusable[T](state: TranslationState, refusals: Set[Status])(work: TranslationState => T): Either[String, T] =
    try Refusal.caught(work(state))
    catch {
      // Spark reports a malformed pattern in its own words, when it runs.
      case failure: BitsieveException if refusals(failure.status) => Left(s"bitsieve refuses it: ${failure.getMessage}")
    } finally state.close()

  private val Refusals = Set(Status.PATTERN, Status.LIMIT, Status.UNSUPPORTED)
}

/** Matches by class, not by constructor, since Spark's releases add fields to expressions. */
private final class Translator(state: TranslationState) {
  private val operands = new Operands(state, predicate)
  private val text = new TextTests(state, operands)

  def predicate(expression: Expression): Expr = expression match {
    case e: And => Expr.and(predicate(e.left), predicate(e.right))
    case e: Or => Expr.or(predicate(e.left), predicate(e.right))
    case e: Not => Expr.not(predicate(e.child))
    case e: IsNull => operands.isNull(e.child)
    case e: IsNotNull => Expr.not(operands.isNull(e.child))
    case e: IsNaN =>
      val number = operands(e.child)
      Expr.and(Expr.not(number.isNull), number.isNaN)
    case e: BinaryComparison => text.comparison(e).getOrElse(comparison(e))
    case e: In => membership(e.value, e.list.map(member))
    case e: InSet =>
      refuseIf(!hasPlainMembers(e), "Spark's own answers disagree on a long list of floats with a zero or NULL")
      membership(e.child, e.hset.toSeq)
    case _: StringPredicate | _: StringRegexExpression | _: MultiLikeBase => text.search(expression)
    case e: BloomFilterMightContain => new BloomFilters(state, operands).mightContain(e)
    case Literal(null, BooleanType) => Expr.literal(Column.constantNull())
    case Literal(truth: Boolean, BooleanType) => Expr.literal(Column.constantBool(truth))
    case _: Attribute | _: GetStructField | _: If | _: CaseWhen | _: Coalesce =>
      operands.isTrue(expression)
    case _ => operands.unknown(expression)
  }

  private def comparison(e: BinaryComparison): Expr = {
    refuseIf(e.left.dataType != e.right.dataType, "its two sides have different types")
    val sides = Seq(e.left, e.right)
    val operand: Expression => Expr =
      if (e.isInstanceOf[EqualTo] || e.isInstanceOf[EqualNullSafe]) equalityOperand(sides) else orderOperand(sides)
    val left = operand(e.left)
    val right = operand(e.right)
    e match {
      case _: EqualTo => left.equalTo(right)
      case _: EqualNullSafe => left.isNotDistinctFrom(right)
      case _: LessThan => left.lessThan(right)
      case _: LessThanOrEqual => left.lessOrEqual(right)
      case _: GreaterThan => left.greaterThan(right)
      case _: GreaterThanOrEqual => left.greaterOrEqual(right)
      case _ => operands.unknown(e)
    }
  }

  private def orderOperand(sides: Seq[Expression]): Expression => Expr =
    if (sides.exists(operands.isLength)) operands.asLong else operands.apply

  /** Strings that are padded to one width are equal if they are equal without trailing spaces. */
  private def equalityOperand(sides: Seq[Expression]): Expression => Expr = {
    val widths = sides.map {
      case Padded(_, width) => Some(width)
      case Literal(value: UTF8String, StringType) => widthOf(value)
      case _ => None
    }
    if (widths.contains(None) || widths.distinct.size > 1) orderOperand(sides)
    else {
      case Padded(bare, width) => operands.withoutPadding(bare, width)
      case other => operands(other).trimRight
    }
  }

  private def widthOf(value: UTF8String): Option[Int] = Some(value).filter(Encoding.Utf8.holds(_)).map(_.numChars)

  private def membership(value: Expression, members: Seq[Any]): Expr = {
    refuseIf(members.isEmpty, "NULL IN () depends on a setting")
    def among(operand: Expr, values: Seq[Any], dataType: DataType) =
      operand.in(state.own(ValueSet.compile(Values.column(values, dataType), FloatOrder.SQL)))
    def strings = members.map(_.asInstanceOf[UTF8String])
    value match {
      case _: Lower | _: Upper => text.equalsAny(value, strings)
      case Padded(bare, width) if strings.forall(member => member == null || widthOf(member).contains(width)) =>
        among(operands.withoutPadding(bare, width), strings.map(Option(_).map(_.trimRight).orNull), StringType)
      case _ if operands.isLength(value) => among(operands.asLong(value), members, LongType)
      case _ =>
        val operand = operands(value)
        refuseIf(Values.typeOf(value.dataType).isEmpty, Values.whyUnreadable(value.dataType))
        among(operand, members, value.dataType)
    }
  }

  /** `InSet` boxes floats, and its evaluators disagree on -0.0, and on a NaN beside a NULL. */
  private def hasPlainMembers(e: InSet): Boolean =
    (e.child.dataType != FloatType && e.child.dataType != DoubleType) ||
      e.hset.forall(member => member != null && member.asInstanceOf[Number].doubleValue != 0)

  private def member(expression: Expression): Any = expression match {
    case e: Literal => e.value
    case _ => refuse("a member of the list is not a literal")
  }
}
