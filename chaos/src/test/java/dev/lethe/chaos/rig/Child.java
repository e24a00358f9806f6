package dev.lethe.chaos.rig;

import dev.lethe.store.vault.FakeKms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A process that the suite started, and can start again. Its output goes to one file. */
public final class Child implements AutoCloseable {
  /** Credentials that the test servers take. With them, the SDK looks nowhere else. */
  public static final Map<String, String> AWS_PROPERTIES =
      Map.of(
          "aws.accessKeyId", "test",
          "aws.secretAccessKey", "test",
          "aws.region", FakeKms.REGION,
          "aws.disableEc2Metadata", "true");

  private final ProcessBuilder builder;
  private Process process;
  private boolean closed;

  Child(Path log, List<String> command, Map<String, String> environment) throws IOException {
    builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().putAll(environment);
    process = builder.start();
  }

  /** Returns the command for a small JVM that starts quickly. */
  public static List<String> java(String classPath, String... arguments) {
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xms256m",
        "-Xmx768m",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote",
        "-XX:MetaspaceSize=256m",
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-Dorg.slf4j.simpleLogger.log.dev.lethe=debug",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
        "-cp",
        classPath);
    AWS_PROPERTIES.forEach((name, value) -> command.add("-D" + name + "=" + value));
    Collections.addAll(command, arguments);
    return command;
  }

  /** Runs a command to its end, and returns whether it succeeded. */
  static boolean succeeds(String... command) throws IOException {
    ProcessBuilder quiet =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    return quiet.start().onExit().join().exitValue() == 0;
  }

  /** Sends SIGKILL, and waits for the end. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Starts it again if it has ended. */
  public synchronized void revive() throws IOException {
    if (!closed && !process.isAlive()) {
      process = builder.start();
    }
  }

  public void pause() throws IOException {
    signal("STOP");
  }

  public void resume() throws IOException {
    signal("CONT");
  }

  @Override
  public synchronized void close() {
    closed = true;
    kill();
  }

  private void signal(String name) throws IOException {
    if (!succeeds("sh", "-c", "kill -" + name + " " + process.pid())) {
      throw new IOException("could not send SIG" + name + " to " + process.pid());
    }
  }
}
