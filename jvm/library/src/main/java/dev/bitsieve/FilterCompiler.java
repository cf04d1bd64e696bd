package dev.bitsieve;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongToIntFunction;

/** Hands one expression to the native builder, operands first. */
final class FilterCompiler {
  /** The flag of the float order, or 0. */
  final int order;

  /** The address of the builder, while {@link #compile} runs. */
  long builder;

  private final Map<Expr, Integer> nodes = new IdentityHashMap<>();
  private final SortedSet<Integer> columns = new TreeSet<>();

  FilterCompiler(int order) {
    this.order = order;
  }

  Handle compile(Expr root) {
    NativeLibrary.require();
    builder = Native.newBuilder();
    try {
      addAll(root);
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
  private void addAll(Expr root) {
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
          int[] operands = expr.operands.stream().mapToInt(nodes::get).toArray();
          nodes.put(expr, expr.binding.add(this, operands));
        }
      }
    }
  }

  int column(int index, Type type, Unit unit) {
    columns.add(index);
    return Native.column(builder, index, type.code, unit.code);
  }

  /** Adds a node while a pattern or a set is held open. */
  static int holding(Handle handle, LongToIntFunction add) {
    long address = handle.acquire();
    try {
      return add.applyAsInt(address);
    } finally {
      handle.release();
    }
  }
}
