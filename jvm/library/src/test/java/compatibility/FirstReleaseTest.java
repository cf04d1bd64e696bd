package compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Programs written for version 0.1.0 still link and give their answers. */
class FirstReleaseTest {
  @Test
  void itsProgramGivesItsAnswers() {
    assertDoesNotThrow(() -> FirstRelease.main(new String[0]));
  }

  /**
   * The list has the members of every release. Each line is a class, a tab, and one of its members
   * as reflection prints it.
   */
  @Test
  void everyPublicMemberRemains() throws Exception {
    List<String> released;
    try (InputStream list = getClass().getResourceAsStream("members.txt")) {
      released = new String(list.readAllBytes(), UTF_8).lines().collect(Collectors.toList());
    }
    assertTrue(released.size() > 100);

    List<String> lost = new ArrayList<>();
    for (String line : released) {
      String[] parts = line.split("\t");
      Class<?> owner = Class.forName("dev.bitsieve." + parts[0]);
      Stream<Object> members =
          Stream.concat(Stream.of(owner.getMethods()), Stream.of(owner.getFields()));
      if (members.map(FirstReleaseTest::describe).noneMatch(parts[1]::equals)) {
        lost.add(line);
      }
    }
    assertEquals(List.of(), lost);
  }

  private static String describe(Object member) {
    return member.toString().replaceAll("dev\\.bitsieve\\.|java\\.lang\\.|synchronized ", "");
  }
}
