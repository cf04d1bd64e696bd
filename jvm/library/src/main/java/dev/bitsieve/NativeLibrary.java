package dev.bitsieve;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads the JNI library, once for each class loader that holds these classes. */
final class NativeLibrary {
  private static final String PROPERTY = "bitsieve.library";

  /** The {@code BSV_VERSION_NUMBER} that these classes were written for. */
  private static final int VERSION = 300;

  /** Kept rather than thrown, so that every call tells the cause, not only the first. */
  private static final Throwable FAILURE = tryLoad();

  private NativeLibrary() {}

  static void require() {
    if (FAILURE != null) {
      Error error =
          new UnsatisfiedLinkError(
              "cannot load bitsieve's native library: " + FAILURE.getMessage());
      error.initCause(FAILURE);
      throw error;
    }
  }

  private static Throwable tryLoad() {
    try {
      String override = System.getProperty(PROPERTY);
      if (override == null) {
        loadBundled();
      } else {
        loadFile(Path.of(override).toAbsolutePath());
      }
      if (Native.version() != VERSION) {
        throw new UnsatisfiedLinkError(
            "it has version number " + Native.version() + ", and this jar needs " + VERSION);
      }
      return null;
    } catch (IOException | LinkageError | RuntimeException failure) {
      return failure;
    }
  }

  /** The jar's folder for a JVM with these {@code os.name} and {@code os.arch} properties. */
  static String platform(String osName, String osArch) {
    String os = osName.toLowerCase(Locale.ROOT).replace(" ", "");
    if (os.startsWith("mac")) {
      os = "macos";
    } else if (os.startsWith("windows")) {
      os = "windows";
    }
    return os + "-" + osArch.replace("amd64", "x86_64").replace("arm64", "aarch64");
  }

  private static void loadBundled() throws IOException {
    String platform = platform(System.getProperty("os.name"), System.getProperty("os.arch"));
    String name = System.mapLibraryName("bitsieve_jni");
    // The Spark extension's library has the same functions, and its scan besides.
    String ofSpark = platform + "/" + System.mapLibraryName("bitsieve_spark");
    String resource = Native.class.getResource(ofSpark) == null ? platform + "/" + name : ofSpark;
    try (InputStream library = Native.class.getResourceAsStream(resource)) {
      if (library == null) {
        throw new UnsatisfiedLinkError(
            "this jar has none for " + platform + "; set -D" + PROPERTY + " to a " + name);
      }
      loadCopy(library);
    }
  }

  private static void loadFile(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new UnsatisfiedLinkError(PROPERTY + " names " + file + ", which is not a file");
    }
    try {
      System.load(file.toString());
    } catch (UnsatisfiedLinkError refused) {
      // A JVM lends each file to one class loader only, and says so in no other way.
      if (!String.valueOf(refused.getMessage()).contains("another classloader")) {
        throw refused;
      }
      try (InputStream library = Files.newInputStream(file)) {
        loadCopy(library);
      }
    }
  }

  private static void loadCopy(InputStream library) throws IOException {
    Path copy;
    try {
      copy = Files.createTempFile("bitsieve", System.mapLibraryName("jni"));
    } catch (IOException failure) {
      throw new IOException("cannot unpack it into java.io.tmpdir: " + failure, failure);
    }
    try {
      // Written in place, which keeps the owner-only permissions of a temporary file.
      try (OutputStream out = Files.newOutputStream(copy)) {
        library.transferTo(out);
      }
      System.load(copy.toAbsolutePath().toString());
    } finally {
      if (!copy.toFile().delete()) {
        copy.toFile().deleteOnExit();
      }
    }
  }
}
