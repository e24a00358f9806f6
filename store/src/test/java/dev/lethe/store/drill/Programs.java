package dev.lethe.store.drill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** The programs that the suites tagged "outside" find on PATH. */
public final class Programs {
  private Programs() {}

  public static Path find(String name) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () -> new AssertionError("this suite needs " + name + " on PATH; see .ci/run"));
  }

  /** Starts a server in the folder of its log, and returns once the probe no longer throws. */
  public static Process serve(ProcessBuilder server, Path log, ThrowingRunnable probe) {
    Path program = find(server.command().get(0));
    Process process;
    try {
      process =
          server
              .directory(log.getParent().toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      await()
          .atMost(Duration.ofMinutes(3))
          .failFast(() -> !process.isAlive())
          .ignoreExceptions()
          .untilAsserted(probe);
      return process;
    } catch (RuntimeException e) {
      kill(process);
      throw new AssertionError(program + " did not start:\n" + contentOf(log.toFile(), UTF_8), e);
    }
  }

  public static void kill(Process process) {
    process.destroyForcibly().onExit().join();
  }
}
