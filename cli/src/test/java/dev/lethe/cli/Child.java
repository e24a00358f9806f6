package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** {@code lethe} in a process of its own, for what depends on locks, signals or a clean exit. */
record Child(Process process, Path out, Path err) implements AutoCloseable {

  /**
   * Starts a call whose output and temporary files go under {@code scratch}. Only Lethe's own
   * messages and its tasks' failures are logged, since what a library says depends on timing.
   */
  static Child start(Path scratch, Object... arguments) throws IOException {
    return logging("off", scratch, arguments);
  }

  /** As {@link #start}, with every library logging at the given level. */
  static Child logging(String level, Path scratch, Object... arguments) throws IOException {
    List<String> command = command(level, scratch, arguments);
    Path out = Files.createTempFile(scratch, "out", ".txt");
    Path err = Files.createTempFile(scratch, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    // The JVM would announce these on standard error.
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    return new Child(builder.start(), out, err);
  }

  static List<String> command(String level, Path scratch, Object... arguments) {
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx1g",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "-Djava.io.tmpdir=" + scratch,
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=" + level,
        "-cp",
        System.getProperty("java.class.path"),
        Lethe.class.getName());
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    return command;
  }

  static Call run(Path scratch, Object... arguments) throws Exception {
    try (Child child = start(scratch, arguments)) {
      return child.awaitExit();
    }
  }

  Call awaitExit() throws IOException, InterruptedException {
    // A first use of the model downloads it, while another test has the other core.
    assertThat(process.waitFor(8, TimeUnit.MINUTES)).as("lethe has ended").isTrue();
    return new Call(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join().destroyForcibly();
  }
}
