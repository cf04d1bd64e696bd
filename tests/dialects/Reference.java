import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Answers for java.util.regex. It first prints the JDK's version. Each line of input is then an expression and its
 * rows, in hexadecimal with commas between. The reply is a 0 or 1 for each row, or "invalid".
 */
public final class Reference {
  private Reference() {}

  public static void main(String[] arguments) throws IOException {
    System.out.println(Runtime.version().feature());
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(answer(line.split(",", -1)));
    }
  }

  private static String answer(String[] fields) {
    try {
      Pattern pattern = Pattern.compile(decode(fields[0]));
      StringBuilder found = new StringBuilder();
      for (int row = 1; row < fields.length; row++) {
        found.append(pattern.matcher(decode(fields[row])).find() ? '1' : '0');
      }
      return found.toString();
    } catch (PatternSyntaxException | NullPointerException e) {
      // JDK 17 compiles some classes with && in odd places, and then fails when it matches them.
      return "invalid";
    }
  }

  private static String decode(String hex) {
    return new String(HexFormat.of().parseHex(hex), StandardCharsets.UTF_8);
  }
}
