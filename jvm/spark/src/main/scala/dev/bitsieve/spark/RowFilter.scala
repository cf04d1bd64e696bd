package dev.bitsieve.spark

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, Predicate, UnsafeProjection}

/** Does for one task what `BitsieveFilterExec`'s generated code does, where Spark uses none. */
private[spark] final class RowFilter(conditions: Seq[Expression], columns: Seq[Attribute]) {
  private val tests = conditions.map(new Test(_)).toArray
  private val toUnsafe = UnsafeProjection.create(columns, columns)

  def rowsOf(selections: Iterator[Selection]): Iterator[InternalRow] = selections.flatMap { selection =>
    for (step <- tests.indices) runStep(selection, step)
    val kept = Iterator.tabulate[InternalRow](selection.finish())(i => toUnsafe(selection.batch.getRow(selection.rows(i))))
    kept ++ {
      selection.throwIfFailed()
      Iterator.empty
    }
  }

  private def runStep(selection: Selection, step: Int): Unit = {
    val count = selection.startStep(step)
    val rows = selection.rows
    var passed = 0
    var index = 0
    try {
      while (index < count) {
        if (tests(step).passes(selection.batch.getRow(rows(index)))) {
          rows(passed) = rows(index)
          passed += 1
        }
        index += 1
      }
    } catch {
      case failure: Throwable => selection.fail(rows(index), failure)
    }
    selection.endStep(passed)
  }

  /** Compiled only if bitsieve leaves a row to it. */
  private final class Test(condition: Expression) {
    private lazy val conjuncts = ConjunctSplit.conjuncts(condition).map(Predicate.create(_, columns)).toList

    def passes(row: InternalRow): Boolean = conjuncts.forall(_.eval(row))
  }
}
