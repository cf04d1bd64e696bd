package dev.bitsieve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each program of {@code docs/jvm.md} and the README as the first says to. */
class DocumentationTest {
  private static final Pattern EXAMPLE =
      Pattern.compile("```java\n([^`]*)```(?:\n+It prints:\n+```text\n([^`]*)```)?");

  @Test
  void eachExamplePrintsWhatThePageSays(@TempDir Path folder) throws Exception {
    runExamples(Path.of("../../docs/jvm.md"), folder);
    runExamples(Path.of("../../README.md"), folder);
  }

  @Test
  void soDoThoseOfTheSecondRelease(@TempDir Path folder) throws Exception {
    runExamples(Path.of("../../c-tests/compatibility/0.2.0/programs.md"), folder);
  }

  private static void runExamples(Path path, Path folder) throws Exception {
    String page = Files.readString(path).replace("\r\n", "\n");
    Matcher example = EXAMPLE.matcher(page);
    assertTrue(example.find(), "the page has no example");
    do {
      Path source = Files.writeString(folder.resolve("Example.java"), example.group(1));
      assertEquals(example.group(2), run(source));
    } while (example.find());
  }

  private static String run(Path source) throws Exception {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path classes =
        Path.of(Bitsieve.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path errors = source.resolveSibling("errors.txt");
    Process process =
        new ProcessBuilder(java.toString(), "-cp", classes.toString(), source.toString())
            .redirectError(errors.toFile())
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), Files.readString(errors));
    return output.replace("\r\n", "\n");
  }
}
