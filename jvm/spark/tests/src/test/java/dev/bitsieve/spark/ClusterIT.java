package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** An executor in its own JVM gets the one jar as spark-submit would send it, and loads it. */
class ClusterIT {
  @Test
  void anExecutorLoadsTheLibraryFromTheJar() throws Exception {
    Path jar =
        Path.of(
            BitsieveExtensions.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    assertTrue(jar.toString().endsWith(".jar"), jar.toString());
    String sparkOnly =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.endsWith(".jar"))
            .filter(entry -> !Path.of(entry).getFileName().toString().startsWith("bitsieve"))
            .collect(Collectors.joining(File.pathSeparator));
    // Spark's launcher wants a distribution's folder, though nothing in it.
    Path home = Path.of(System.getenv("SPARK_HOME"));
    Files.createDirectories(home.resolve("jars"));

    Path folder = Path.of(Sessions.folder("cluster-files"));
    StructType schema = new RandomFiles(RandomQueriesIT.SEED).write(folder);
    Sessions.stop();
    SparkConf conf =
        Sessions.conf("local-cluster[1,2,1024]")
            .set("spark.jars", jar.toString())
            .set("spark.task.maxFailures", "1")
            .set("spark.executor.extraClassPath", sparkOnly)
            .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")
            .setExecutorEnv("SPARK_LOCAL_IP", "127.0.0.1");
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    try {
      String path = Sessions.folder("cluster");
      spark.range(1000).selectExpr("concat('😀', id) s").write().mode("overwrite").parquet(path);
      String query = "SELECT s FROM parquet.`" + path + "` WHERE s LIKE '_99_'";
      Outcome outcome = new Outcome(spark, query, true);
      assertEquals(10, outcome.rows.size());
      assertEquals(List.of("[😀990]", "[😀991]"), outcome.rows.subList(0, 2));
      assertEquals(10, outcome.total("numInputRows"));
      assertEquals(0, outcome.total("numSparkRows"));

      spark.read().schema(schema).parquet(folder.toString()).createOrReplaceTempView("files");
      int queries = RandomQueriesIT.QUERIES / 5;
      assertTrue(RandomQueriesIT.assertAgree(spark, RandomQueriesIT.SEED, queries, "files") > 0);
    } finally {
      spark.stop();
    }
  }
}
