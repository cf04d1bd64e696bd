package dev.bitsieve.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;

/** Measures a query's {@link Cost}. It reads threads' times from Linux's /proc. */
final class Meter {
  private final SparkSession spark;
  private final AtomicLong taskNanos = new AtomicLong();

  Meter(SparkSession spark) {
    this.spark = spark;
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskEnd(SparkListenerTaskEnd end) {
                if (end.taskMetrics() != null) {
                  taskNanos.addAndGet(end.taskMetrics().executorCpuTime());
                }
              }
            });
  }

  Cost measure(Runnable query) {
    takeTaskNanos();
    Map<String, Long> before = threadNanos();
    long start = System.nanoTime();
    query.run();
    long elapsed = System.nanoTime() - start;
    long all =
        threadNanos().entrySet().stream()
            .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
            .sum();
    return new Cost(takeTaskNanos() / 1e6, all / 1e6, elapsed / 1e6);
  }

  private long takeTaskNanos() {
    try {
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } catch (TimeoutException failure) {
      throw new IllegalStateException(failure);
    }
    return taskNanos.getAndSet(0);
  }

  private static Map<String, Long> threadNanos() {
    Map<String, Long> nanos = new HashMap<>();
    for (File thread : new File("/proc/self/task").listFiles()) {
      try {
        if (!Files.readString(thread.toPath().resolve("comm")).contains("Compiler")) {
          String times = Files.readString(thread.toPath().resolve("schedstat"));
          nanos.put(thread.getName(), Long.parseLong(times.split(" ")[0]));
        }
      } catch (IOException ended) {
        // The thread ended meanwhile.
      }
    }
    return nanos;
  }
}
