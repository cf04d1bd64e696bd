package dev.bitsieve.bench;

import dev.bitsieve.Bitsieve;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks, each case's contenders back to back, and prints the tables. */
public final class Kernels {
  private record Case(String column, String needle) {}

  private static final List<Case> TPCH =
      List.of(
          new Case("l_shipmode", "A"),
          new Case("o_comment", "@"),
          new Case("o_comment", "x"),
          new Case("o_comment", " "),
          new Case("p_name", "green"),
          new Case("o_comment", "the"),
          new Case("o_comment", "special"),
          new Case("o_comment", "carefully final deposits"));
  private static final List<String> LOG_NEEDLES =
      List.of("~", "?", "Googlebot", "Mozilla", "/presentations/logstash-monitorama-2013/");

  private final List<Double> overSpark = new ArrayList<>();
  private final List<Double> overWords = new ArrayList<>();

  private Kernels() {}

  /** Takes the folder of TPC-H columns, and optionally a web server's log. */
  public static void main(String[] args) throws IOException, RunnerException {
    System.out.printf("Back end %s, Java %s%n%n", Bitsieve.backend(), Runtime.version());
    System.out.println(
        "| column | needle | hits | bitsieve, ns a row | `contains` | x | word loop | x |");
    System.out.println("|---|---|--:|--:|--:|--:|--:|--:|");
    Kernels kernels = new Kernels();
    for (Case each : TPCH) {
      kernels.batch(Path.of(args[0], each.column), each.needle);
    }
    if (args.length > 1) {
      for (String needle : LOG_NEEDLES) {
        kernels.batch(Path.of(args[1]), needle);
      }
    }
    System.out.printf(
        "| geometric mean | | | | | %.1f | | %.1f |%n%n",
        geometricMean(kernels.overSpark), geometricMean(kernels.overWords));
    oneString();
  }

  private void batch(Path file, String needle) throws IOException, RunnerException {
    BatchContains check = new BatchContains();
    check.file = file.toString();
    check.needle = "[" + needle + "]";
    check.load();
    double hits = check.hitRate();
    check.close();

    Map<String, String> params = Map.of("file", check.file, "needle", check.needle);
    double ours = nanoseconds("BatchContains.bitsieve", params, 200);
    double spark = nanoseconds("BatchContains.spark", params, 200);
    overSpark.add(spark / ours);
    String wordLoop = "|";
    if (needle.length() == 1) {
      double words = nanoseconds("BatchContains.words", params, 200);
      overWords.add(words / ours);
      wordLoop = String.format("%.1f | %.1f", words, words / ours);
    }
    System.out.printf(
        "| `%s` | `\"%s\"` | %.0f%% | %.1f | %.1f | %.1f | %s |%n",
        file.getFileName(), needle, 100 * hits, ours, spark, spark / ours, wordLoop);
  }

  private static void oneString() throws RunnerException {
    System.out.println("| bytes | `containsByte`, ns | `contains` | word loop |");
    System.out.println("|--:|--:|--:|--:|");
    for (int length : new int[] {16, 64, 128, 512, 1024, 4096}) {
      Map<String, String> params = Map.of("length", String.valueOf(length));
      System.out.printf(
          "| %d | %.0f | %.0f | %.0f |%n",
          length,
          nanoseconds("OneString.bitsieve", params, 80),
          nanoseconds("OneString.spark", params, 80),
          nanoseconds("OneString.words", params, 80));
    }
  }

  /** Returns the median iteration of a JVM of its own. */
  private static double nanoseconds(String benchmark, Map<String, String> params, int millis)
      throws RunnerException {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(benchmark + "$")
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(1)
            .warmupIterations(4)
            .warmupTime(TimeValue.milliseconds(millis))
            .measurementIterations(5)
            .measurementTime(TimeValue.milliseconds(millis))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    params.forEach(options::param);
    return new Runner(options.build())
        .runSingle()
        .getPrimaryResult()
        .getStatistics()
        .getPercentile(50);
  }

  private static double geometricMean(List<Double> ratios) {
    return Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow());
  }
}
