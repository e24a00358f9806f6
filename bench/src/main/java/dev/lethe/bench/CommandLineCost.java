package dev.lethe.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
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
  private CommandLineCost() {}

  /**
   * A finished call.
   *
   * @param peakMegabytes resident, or 0 where the system does not tell
   */
  record Call(double seconds, double peakMegabytes, long lines) {}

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

  static Call call(String javaOptions, String... arguments) throws Exception {
    Path checkout =
        Path.of(requireNonNull(System.getenv("LETHE_CHECKOUT"), "start this with bench/run"));
    List<String> command = new ArrayList<>(List.of(checkout.resolve("lethe").toString()));
    // The first call may have to build, which is not what is being timed.
    Lab.expect(
        0,
        new ProcessBuilder(command.get(0), "--help")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor(),
        "as the exit status");
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("LETHE_JAVA_OPTS", javaOptions);
    long startNanos = System.nanoTime();
    Process process = builder.start();
    ExecutorService pipes = Executors.newSingleThreadExecutor();
    try {
      Future<Long> lines = pipes.submit(() -> process.inputReader(UTF_8).lines().count());
      double peak = 0;
      while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
        peak = Math.max(peak, peakMegabytes(process.pid()));
      }
      double seconds = Figures.secondsSince(startNanos);
      Lab.expect(0, process.exitValue(), "as the exit status");
      return new Call(seconds, peak, lines.get());
    } finally {
      pipes.shutdown();
    }
  }

  private static Call runFile(Lab lab, Workload shape, int writes, int erasures) throws Exception {
    IntFunction<Command> workload = shape.writes();
    Path dir = Files.createDirectory(lab.dir.resolve(lab.freshName()));
    try (OutputStream out =
        new BufferedOutputStream(Files.newOutputStream(dir.resolve("commands.jsonl")))) {
      for (int n = 0; n < writes + erasures; n++) {
        out.write(
            CommandWriter.toJson(n < writes ? workload.apply(n) : Workload.erasure(n - writes)));
        out.write('\n');
      }
    }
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
