package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;

/** Runs a server in a JVM of its own, for tests to kill. */
final class OtherJvm implements AutoCloseable {
  private final Process process;

  OtherJvm(String what, Path dir) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                "-cp",
                System.getProperty("java.class.path"),
                OtherJvm.class.getName(),
                what,
                dir.toString())
            .redirectErrorStream(true)
            .start();
  }

  /** Waits for the start and returns the server's address, or the unpacked folder. */
  String started() throws IOException {
    return process.inputReader(UTF_8).readLine();
  }

  boolean hasStarted() throws IOException {
    return process.getInputStream().available() > 0;
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  /** Sends SIGKILL and waits. */
  @Override
  public void close() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  public static void main(String[] args) throws IOException {
    Path dir = Path.of(args[1]);
    System.out.println(
        switch (args[0]) {
          case "postgres" -> Postgres.start(dir, 0).jdbcUrl();
          case "kafka" -> KafkaBroker.start(dir, 0).bootstrapServers();
          case "unpack" -> PostgresBinaries.binDir(dir).toString();
          default -> throw new IllegalArgumentException(args[0]);
        });
    System.in.readAllBytes();
    System.exit(0);
  }
}
