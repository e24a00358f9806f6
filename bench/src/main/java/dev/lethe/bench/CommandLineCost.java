package dev.lethe.bench;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.flink.util.FileUtils;

/** The {@code lethe} command as a user runs it: a new process, and a new stack inside it. */
final class CommandLineCost {
  private static boolean built;

  private CommandLineCost() {}

  /**
   * A finished call.
   *
   * @param peakMegabytes resident, or 0 where the system does not tell
   * @param output with a character for each byte
   */
  record Call(double seconds, double peakMegabytes, String output) {
    long lines() {
      return output.lines().count();
    }
  }

  static void run(Lab lab) throws Exception {
    List<Double> seconds = new ArrayList<>();
    for (int round = 0; round < lab.rounds; round++) {
      seconds.add(runFile(lab, Workload.USUAL, 2, 1).seconds());
    }
    lab.figures.put("cli_three_lines_s", Figures.median(seconds));
    int writes = lab.scaled(200_000);
    int erasures = lab.scaled(5000);
    Call large = runFile(lab, Workload.USUAL, writes, erasures);
    lab.figures.put("cli_205000_lines_s", large.seconds());
    if (large.peakMegabytes() > 0) {
      lab.figures.put("cli_205000_lines_peak_resident_mb", large.peakMegabytes());
    }
  }

  /**
   * Runs a file, and one with ten times the lines and the subjects. Text only, to spare the disk.
   */
  static void growth(Lab lab) throws Exception {
    for (int times : List.of(1, 10)) {
      Workload shape = new Workload(10_000 * times, 0, 0);
      Call call = runFile(lab, shape, lab.scaled(200_000 * times), lab.scaled(5000 * times));
      lab.figures.put("cli_text_lines_x" + times + "_s", call.seconds());
      lab.figures.put("cli_text_lines_x" + times + "_peak_resident_mb", call.peakMegabytes());
    }
  }

  /** Has the command built, which is not what is being timed, and returns its script. */
  static Path script() throws Exception {
    Path script =
        Path.of(requireNonNull(System.getenv("LETHE_CHECKOUT"), "start this with bench/run"))
            .resolve("lethe");
    if (!built) {
      Lab.expect(
          0,
          new ProcessBuilder(script.toString(), "--help")
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start()
              .waitFor(),
          "as the exit status");
      built = true;
    }
    return script;
  }

  static Call call(String javaOptions, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(script().toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("LETHE_JAVA_OPTS", javaOptions);
    long startNanos = System.nanoTime();
    Process process = builder.start();
    ExecutorService pipes = Executors.newSingleThreadExecutor();
    try {
      Future<byte[]> output = pipes.submit(process.getInputStream()::readAllBytes);
      double peak = 0;
      while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
        peak = Math.max(peak, peakMegabytes(process.pid()));
      }
      double seconds = Figures.secondsSince(startNanos);
      Lab.expect(0, process.exitValue(), "as the exit status");
      return new Call(seconds, peak, new String(output.get(), StandardCharsets.ISO_8859_1));
    } finally {
      pipes.shutdown();
    }
  }

  static void write(Path file, int count, IntFunction<Command> commands) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      for (int n = 0; n < count; n++) {
        out.write(CommandWriter.toJson(commands.apply(n)));
        out.write('\n');
      }
    }
  }

  private static Call runFile(Lab lab, Workload shape, int writes, int erasures) throws Exception {
    IntFunction<Command> workload = shape.writes();
    Path dir = Files.createDirectory(lab.dir.resolve(lab.freshName()));
    write(
        dir.resolve("commands.jsonl"),
        writes + erasures,
        n -> n < writes ? workload.apply(n) : Workload.erasure(n - writes));
    Call call =
        call(
            "-Xmx2g",
            "run",
            dir.resolve("commands.jsonl").toString(),
            "--data",
            dir.resolve("data").toString());
    Lab.expect(writes + erasures, call.lines(), "results");
    FileUtils.deleteDirectory(dir.toFile());
    return call;
  }

  private static double peakMegabytes(long pid) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(pid), "status")).stream()
          .filter(line -> line.startsWith("VmHWM"))
          .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
          .sum();
    } catch (IOException notLinuxOrGone) {
      return 0;
    }
  }
}
