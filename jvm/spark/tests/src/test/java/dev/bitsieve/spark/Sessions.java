package dev.bitsieve.spark;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Spark with the extension, on loopback only. Starting it is slow, so tests share a context. */
final class Sessions {
  static final String ENABLED = "spark.bitsieve.enabled";
  static final String EXTENSION = "dev.bitsieve.spark.BitsieveExtensions";

  private static SparkSession shared;

  private Sessions() {}

  static SparkConf conf(String master) {
    return new SparkConf()
        .setMaster(master)
        .setAppName("bitsieve")
        .set("spark.sql.extensions", EXTENSION)
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.ui.enabled", "false")
        .set("spark.sql.warehouse.dir", folder("warehouse"))
        .set("spark.sql.adaptive.enabled", "true")
        .set("spark.sql.ansi.enabled", "true")
        .set("spark.sql.session.timeZone", "UTC")
        .set("spark.sql.shuffle.partitions", "1")
        .set("spark.sql.files.minPartitionNum", "1")
        .set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
        // Snappy's loader picks the wrong library on a glibc machine that also has musl.
        .set("spark.sql.parquet.compression.codec", "uncompressed")
        // No multiple of 64, and none of the rows in a page.
        .set("spark.sql.parquet.columnarReaderBatchSize", "333")
        .set("spark.sql.orc.columnarReaderBatchSize", "333");
  }

  static String folder(String name) {
    return Path.of("target", "test-data", name).toAbsolutePath().toString();
  }

  /** Returns a session of its own, with settings given as "key=value", where `t` is the table. */
  static SparkSession open(String format, String... settings) {
    if (shared == null) {
      // Spark 4 would otherwise ask the driver for each class that generated code names.
      SparkConf conf = conf("local[2]").set("spark.sql.artifact.isolation.enabled", "false");
      shared = SparkSession.builder().config(conf).getOrCreate();
      Table.writeOnce(shared);
    }
    SparkSession session = shared.newSession();
    set(session, List.of(settings));
    Table.read(session, format).createOrReplaceTempView("t");
    return session;
  }

  static void set(SparkSession session, List<String> settings) {
    for (String setting : settings) {
      session.conf().set(setting.split("=")[0], setting.split("=", -1)[1]);
    }
  }

  /** Writes a query's rows as Parquet, and makes a view of the files. */
  static void parquet(SparkSession session, String view, String query) {
    session.sql(query).write().mode("overwrite").parquet(folder(view));
    session.read().parquet(folder(view)).createOrReplaceTempView(view);
  }

  /** Starts a context with more extensions and settings, which the caller must stop. */
  static SparkSession start(String extension, String... settings) {
    stop();
    SparkConf conf = conf("local[1]").set("spark.sql.extensions", extension + "," + EXTENSION);
    for (String setting : settings) {
      conf.set(setting.split("=")[0], setting.split("=")[1]);
    }
    return SparkSession.builder().config(conf).getOrCreate();
  }

  static void stop() {
    if (shared != null) {
      shared.stop();
      shared = null;
    }
  }
}
