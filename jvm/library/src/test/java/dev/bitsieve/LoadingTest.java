package dev.bitsieve;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadingTest {
  private static final String PROPERTY = "bitsieve.library";

  private String backend;

  @BeforeEach
  void loadInThisClassLoader() {
    backend = Bitsieve.backend();
  }

  @AfterEach
  void clearProperty() {
    System.clearProperty(PROPERTY);
  }

  @Test
  void theBackEndCanBeSwitchedButNotToAnUnknownOne() {
    try {
      Bitsieve.useBackend("portable");
      Throwable failure =
          assertThrows(BitsieveException.class, () -> Bitsieve.useBackend("abacus"));
      assertTrue(failure.getMessage().contains("abacus"), failure.getMessage());
      assertThrows(IllegalArgumentException.class, () -> Bitsieve.useBackend(backend + "\0"));
      assertEquals("portable", Bitsieve.backend());
    } finally {
      Bitsieve.useBackend(backend);
    }
  }

  @Test
  void avoidingDownclockingKeepsABackEndThatWasNamed() {
    try {
      for (String named : new String[] {"portable", backend}) {
        Bitsieve.useBackend(named);
        Bitsieve.avoidDownclocking();
        assertEquals(named, Bitsieve.backend());
      }
    } finally {
      Bitsieve.useBackend(backend);
    }
  }

  @Test
  void eachJvmLooksInTheFolderOfItsPlatform() {
    assertEquals("linux-x86_64", NativeLibrary.platform("Linux", "amd64"));
    assertEquals("linux-aarch64", NativeLibrary.platform("Linux", "aarch64"));
    assertEquals("macos-x86_64", NativeLibrary.platform("Mac OS X", "x86_64"));
    assertEquals("macos-aarch64", NativeLibrary.platform("Mac OS X", "aarch64"));
    assertEquals("windows-x86_64", NativeLibrary.platform("Windows 11", "amd64"));
    assertEquals("windows-x86_64", NativeLibrary.platform("Windows Server 2022", "amd64"));
    assertEquals("freebsd-x86_64", NativeLibrary.platform("FreeBSD", "amd64"));
  }

  @Test
  void twoClassLoadersLoadTheBundledLibrary() throws Exception {
    assertTwoLoadersWork();
  }

  @Test
  void twoClassLoadersLoadTheFileThatThePropertyNames(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("elsewhere.so");
    Files.copy(Path.of("../../target/release/libbitsieve_jni.so"), file);
    System.setProperty(PROPERTY, file.toString());
    assertTwoLoadersWork();
    assertTrue(Files.readString(Path.of("/proc/self/maps")).contains(file.toString()));
  }

  @Test
  void everyCallTellsWhyTheLibraryDidNotLoad() throws IOException {
    System.setProperty(PROPERTY, "no-such-file.so");
    try (URLClassLoader loader = freshLoader()) {
      for (int call = 0; call < 2; call++) {
        Throwable failure =
            assertThrows(InvocationTargetException.class, () -> backendIn(loader)).getCause();
        assertInstanceOf(UnsatisfiedLinkError.class, failure);
        assertTrue(failure.getMessage().contains("no-such-file.so"), failure.getMessage());
      }
    }
  }

  private void assertTwoLoadersWork() throws Exception {
    try (URLClassLoader first = freshLoader();
        URLClassLoader second = freshLoader()) {
      assertEquals(backend, backendIn(first));
      assertEquals(backend, backendIn(second));
    }
  }

  private static URLClassLoader freshLoader() {
    URL classes = Bitsieve.class.getProtectionDomain().getCodeSource().getLocation();
    return new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader());
  }

  private static Object backendIn(ClassLoader loader) throws ReflectiveOperationException {
    return loader.loadClass(Bitsieve.class.getName()).getMethod("backend").invoke(null);
  }
}
