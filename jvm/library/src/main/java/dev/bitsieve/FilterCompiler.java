package dev.bitsieve;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Hands one expression to the native builder, operands first. */
final class FilterCompiler {
  private final int order;
  private final Map<Expr, Integer> nodes = new IdentityHashMap<>();
  private final SortedSet<Integer> columns = new TreeSet<>();

  FilterCompiler(int order) {
    this.order = order;
  }

  Handle compile(Expr root) {
    NativeLibrary.require();
    long builder = Native.newBuilder();
    try {
      addAll(builder, root);
      return new Handle(Handle.Kind.FILTER, Native.newFilter(builder, nodes.get(root)));
    } finally {
      Native.free(Handle.Kind.BUILDER.ordinal(), builder);
    }
  }

  /** Returns the indices of the columns that the expression reads, ascending. */
  int[] columns() {
    return columns.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Does not recurse, since generated SQL chains thousands of terms. */
  private void addAll(long builder, Expr root) {
    Deque<Expr> waiting = new ArrayDeque<>();
    waiting.push(root);
    while (!waiting.isEmpty()) {
      Expr expr = waiting.peek();
      int before = waiting.size();
      for (int i = expr.operands.size() - 1; i >= 0; i--) {
        if (!nodes.containsKey(expr.operands.get(i))) {
          waiting.push(expr.operands.get(i));
        }
      }
      if (waiting.size() == before) {
        waiting.pop();
        if (!nodes.containsKey(expr)) {
          nodes.put(expr, add(builder, expr));
        }
      }
    }
  }

  private int add(long builder, Expr expr) {
    switch (expr.op) {
      case LITERAL:
        Batch constant = new Batch((Column) expr.subject);
        return Native.addLiteral(builder, constant.fields, constant.arrays);
      case COLUMN:
        columns.add((Integer) expr.subject);
        return add(builder, expr, (Integer) expr.subject);
      case MATCH:
      case IN:
        Handle handle = (Handle) expr.subject;
        long address = handle.acquire();
        try {
          return add(builder, expr, address);
        } finally {
          handle.release();
        }
      default:
        return add(builder, expr, 0);
    }
  }

  private int add(long builder, Expr expr, long subject) {
    int[] operands = expr.operands.stream().mapToInt(nodes::get).toArray();
    int type = expr.type == null ? -1 : expr.type.ordinal();
    int unit = expr.unit == null ? 0 : expr.unit.code;
    return Native.addNode(
        builder, expr.op.ordinal(), operands, subject, type, unit, expr.options, order);
  }
}
