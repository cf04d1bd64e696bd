package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Where it cannot run, the extension warns once and changes no plan. */
class UnavailableIT {
  private static final URL THIS_JAR =
      BitsieveExtensions.class.getProtectionDomain().getCodeSource().getLocation();

  /** Loads the extension afresh from a jar, over the Spark that is running. */
  private static final class FreshLoader extends URLClassLoader {
    FreshLoader(URL jar) {
      super(new URL[] {jar}, BitsieveExtensions.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("dev.bitsieve.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }

  @Test
  void withoutItsNativeLibrary() throws IOException {
    System.setProperty("bitsieve.library", "no-such-library.so");
    try {
      assertWarnsOnce(THIS_JAR, "no-such-library.so");
    } finally {
      System.clearProperty("bitsieve.library");
    }
  }

  @Test
  void withTheJarForTheOtherSpark() throws IOException {
    assertWarnsOnce(
        Path.of(System.getProperty("other.jar")).toUri().toURL(), "this jar is for Spark");
  }

  private static void assertWarnsOnce(URL jar, String cause) throws IOException {
    String query = "SELECT id FROM t WHERE i > 0";
    Outcome working = new Outcome(Sessions.open("parquet"), query, true);
    assertEquals(1, working.ours.size());

    ClassLoader before = Thread.currentThread().getContextClassLoader();
    Sessions.stop();
    try (FreshLoader loader = new FreshLoader(jar);
        Logs logs = new Logs(Level.WARN)) {
      // Spark looks for its extensions here.
      Thread.currentThread().setContextClassLoader(loader);
      for (int session = 0; session < 2; session++) {
        SparkSession spark = Sessions.open("parquet");
        spark.sql("SET " + Sessions.ENABLED + "=false").collect();
        Outcome outcome = new Outcome(spark, query, true);
        assertEquals(List.of(), outcome.ours);
        assertEquals(working.rows, outcome.rows);
        Sessions.stop();
      }
      assertEquals(1, logs.lines().size(), logs.lines().toString());
      assertTrue(logs.lines().get(0).contains(cause), logs.lines().get(0));
    } finally {
      Thread.currentThread().setContextClassLoader(before);
      Sessions.stop();
    }
  }
}
