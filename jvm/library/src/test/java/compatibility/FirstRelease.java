package compatibility;

import dev.bitsieve.Bitsieve;
import dev.bitsieve.BitsieveException;
import dev.bitsieve.Column;
import dev.bitsieve.Expr;
import dev.bitsieve.Filter;
import dev.bitsieve.FloatOrder;
import dev.bitsieve.Masks;
import dev.bitsieve.TextPattern;
import dev.bitsieve.Type;
import dev.bitsieve.ValueSet;
import java.util.BitSet;

/**
 * A program for version 0.1.0, with the answers that it got there. It needs only the jar, so that
 * scripts/platforms can run it on other JVMs.
 */
public final class FirstRelease {
  private static final int ROWS = 4;
  private static final Column STATUSES = Column.of(new int[] {200, 404, 500, 503});
  private static final Column PATHS = Column.copyOf("/index.html", "/API/users", "/api/é", null);
  private static final Column SECONDS = Column.of(new double[] {0.5, Double.NaN, 2.5, -0.0});

  private FirstRelease() {}

  public static void main(String[] arguments) {
    long[] mask = Masks.allocate(ROWS);
    try (TextPattern api = TextPattern.like("/api/_%", TextPattern.Option.CASE_ASCII);
        ValueSet failures = ValueSet.compile(Column.of(new int[] {500, 503}))) {
      api.run(PATHS, mask);
      expect("{1, 2}", BitSet.valueOf(mask));
      failures.run(STATUSES, mask);
      expect("{2, 3}", BitSet.valueOf(mask));

      Expr status = Expr.column(0, Type.I32);
      Expr path = Expr.column(1, Type.BYTES);
      Expr seconds = Expr.column(2, Type.F64);
      expect("{2}", rows(Expr.and(status.in(failures), path.matches(api))));
      expect("{0, 3}", rows(Expr.or(path.isNull(), Expr.not(path.matches(api)))));
      expect("{1, 2}", rows(seconds.greaterThan(Expr.literal(1.0))));
      expect("{0, 2}", rows(status.remainder(Expr.literal(100)).equalTo(Expr.literal(0))));
      try {
        rows(status.multiply(Expr.literal(5_000_000)).greaterThan(Expr.literal(0)));
        throw new AssertionError("the product should overflow");
      } catch (BitsieveException failure) {
        expect("OVERFLOW at 2", failure.status() + " at " + failure.row().getAsInt());
      }
    }
    System.out.printf(
        "passed on Java %s, %s, %s%n",
        System.getProperty("java.version"), System.getProperty("os.arch"), Bitsieve.backend());
  }

  private static BitSet rows(Expr condition) {
    long[] mask = Masks.allocate(ROWS);
    try (Filter filter = Filter.compile(condition, FloatOrder.SQL)) {
      filter.run(new Column[] {STATUSES, PATHS, SECONDS}, ROWS, mask);
    }
    return BitSet.valueOf(mask);
  }

  private static void expect(String expected, Object found) {
    if (!expected.equals(found.toString())) {
      throw new AssertionError("expected " + expected + ", but found " + found);
    }
  }
}
