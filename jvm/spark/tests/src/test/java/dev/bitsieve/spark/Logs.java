package dev.bitsieve.spark;

import java.io.StringWriter;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;

/** Collects what the extension logs, until it is closed. */
final class Logs implements AutoCloseable {
  private static final String NAME = "dev.bitsieve";

  private final StringWriter text = new StringWriter();
  private final Appender appender =
      WriterAppender.newBuilder().setName(toString()).setTarget(text).build();
  private final Logger logger = (Logger) LogManager.getLogger(NAME);
  private final Level before = logger.getLevel();

  Logs(Level level) {
    Configurator.setLevel(NAME, level.isLessSpecificThan(before) ? level : before);
    appender.start();
    logger.addAppender(appender);
  }

  List<String> lines() {
    return text.toString().lines().collect(Collectors.toList());
  }

  @Override
  public void close() {
    logger.removeAppender(appender);
    Configurator.setLevel(NAME, before);
  }
}
