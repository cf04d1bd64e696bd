package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;

/** Without its native library, the extension warns once and changes no plan. */
class UnavailableIT {
  /** Loads the extension afresh, over the Spark that is running. */
  private static final class FreshLoader extends URLClassLoader {
    FreshLoader() {
      super(
          new URL[] {BitsieveExtensions.class.getProtectionDomain().getCodeSource().getLocation()},
          BitsieveExtensions.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("dev.bitsieve.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }

    Object rewrite(SparkPlan plan) throws ReflectiveOperationException {
      Object rule = loadClass("dev.bitsieve.spark.ReplaceFilters$").getField("MODULE$").get(null);
      return rule.getClass().getMethod("apply", SparkPlan.class).invoke(rule, plan);
    }
  }

  @Test
  void warnsOnceAndLeavesThePlanAlone() throws Exception {
    SparkPlan plan =
        Sessions.open("parquet").sql("SELECT id FROM t WHERE i > 0").queryExecution().sparkPlan();
    StringWriter log = new StringWriter();
    Appender appender = WriterAppender.newBuilder().setName("test").setTarget(log).build();
    Logger logger = (Logger) LogManager.getLogger("dev.bitsieve");
    appender.start();
    logger.addAppender(appender);
    try (FreshLoader working = new FreshLoader();
        FreshLoader broken = new FreshLoader()) {
      assertNotEquals(plan, working.rewrite(plan));
      System.setProperty("bitsieve.library", "no-such-library.so");
      assertEquals(plan, broken.rewrite(plan));
      assertEquals(plan, broken.rewrite(plan));
    } finally {
      System.clearProperty("bitsieve.library");
      logger.removeAppender(appender);
    }
    assertEquals(1, log.toString().lines().count(), log.toString());
    assertTrue(log.toString().contains("no-such-library.so"), log.toString());
  }
}
