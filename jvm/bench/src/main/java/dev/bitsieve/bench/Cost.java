package dev.bitsieve.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * What one run of a query took, in milliseconds.
 *
 * @param taskCpu by Spark's own metric
 * @param allCpu in every thread but the JIT compiler's, so with planning and garbage collection
 */
record Cost(double taskCpu, double allCpu, double elapsed) {
  static final Cost NONE = new Cost(0, 0, 0);

  Cost plus(Cost other) {
    return new Cost(taskCpu + other.taskCpu, allCpu + other.allCpu, elapsed + other.elapsed);
  }

  static Cost median(List<Cost> costs) {
    return new Cost(
        median(costs, Cost::taskCpu), median(costs, Cost::allCpu), median(costs, Cost::elapsed));
  }

  private static double median(List<Cost> costs, ToDoubleFunction<Cost> measure) {
    double[] sorted = costs.stream().mapToDouble(measure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
