package dev.lethe.chaos;

import dev.lethe.chaos.check.Checker;
import dev.lethe.chaos.check.Promise;
import dev.lethe.chaos.check.Violations;
import dev.lethe.chaos.fault.Fault;
import dev.lethe.chaos.fault.Scene;
import dev.lethe.chaos.rig.Child;
import dev.lethe.chaos.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The entry point of chaos/run. */
@CommandLine.Command(
    name = "chaos/run",
    description = "Injects faults into a real cluster under load, and checks Lethe's promises.",
    sortOptions = false)
public final class ChaosRun implements Callable<Integer> {
  private static final List<Fault> SHORT =
      List.of(
          Fault.KILL_TASKMANAGER,
          Fault.KILL_PRIMARY,
          Fault.KILL_COCKROACH_NODE,
          Fault.PAUSE_TASKMANAGER,
          Fault.TWO_JOBS,
          Fault.CUT_COMMITS,
          Fault.CONFLICT_STORM,
          Fault.BUCKET_DOWN,
          Fault.VAULT_DOWN,
          Fault.OLD_SAVEPOINT,
          Fault.RECREATE_TOPIC,
          Fault.CHANGE_UNSIGNED_ENTRY);

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The first seed. Default: a random one.")
  long firstSeed = new Random().nextInt(1_000_000);

  @Option(names = "--seeds", paramLabel = "N", description = "How many seeds, each on new servers.")
  int seeds = 1;

  @Option(
      names = "--faults",
      paramLabel = "N",
      description = "Faults for each seed. Default: one of each kind.")
  int faults;

  @Option(
      names = "--only",
      paramLabel = "KIND",
      split = ",",
      description = "Any of: ${COMPLETION-CANDIDATES}.")
  List<Fault> only;

  @Option(names = "--short", description = "Only a third of the kinds.")
  boolean brief;

  @Option(
      names = "--without",
      paramLabel = "GUARD",
      description =
          "Take a guard out of the job, and pass if the checker notices: ${COMPLETION-CANDIDATES}.")
  Mutation without;

  @Option(
      names = "--cockroach",
      paramLabel = "PATH",
      description = "Use three nodes of this CockroachDB binary.")
  Path cockroach;

  @Option(names = "--job-jar", required = true, hidden = true)
  Path jobJar;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Spec CommandLine.Model.CommandSpec spec;

  private final Report report = new Report();

  public static void main(String[] args) {
    Child.AWS_PROPERTIES.forEach(System::setProperty);
    System.exit(new CommandLine(new ChaosRun()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (seeds < 1 || faults < 0) {
      throw new ParameterException(spec.commandLine(), "--seeds and --faults must be positive");
    }
    if (cockroach != null && !Files.isExecutable(cockroach)) {
      throw new ParameterException(spec.commandLine(), cockroach + " is not a program");
    }
    for (long seed = firstSeed; seed < firstSeed + seeds; seed++) {
      System.out.println("seed " + seed);
      Path dir = Files.createTempDirectory("lethe-chaos-" + seed + "-");
      int failedBefore = report.failures();
      try (Rig rig = new Rig(dir)) {
        Runtime.getRuntime().addShutdownHook(new Thread(rig::close));
        Path jar = without == null ? jobJar : without.apply(jobJar, dir.resolve("mutant.jar"));
        rig.start(seed, jar, Optional.ofNullable(cockroach));
        run(rig, seed);
      } catch (Exception | AssertionError e) {
        fail("the run", e);
      }
      if (report.failures() == failedBefore) {
        FileUtils.deleteDirectory(dir.toFile());
      } else {
        System.out.println("  The logs of seed " + seed + " are in " + dir);
      }
    }
    report.summarise();
    return report.failures() == 0 ? 0 : 1;
  }

  private void run(Rig rig, long seed) throws Exception {
    try (Scene scene = new Scene(rig, seed)) {
      scene.begin();
      if (without == null) {
        inject(scene, schedule(rig, seed));
      } else {
        without.provoke(scene);
      }
      Checker checker = scene.freeze();
      Violations violations = checker.check();
      System.out.println("  checked " + checker.scope());
      if (without == null) {
        Stream.of(Promise.values()).forEach(promise -> judge(promise, violations.of(promise)));
      } else {
        without.judge(violations, report);
      }
    }
  }

  private void inject(Scene scene, List<Fault> schedule) {
    String doing = "";
    try {
      for (Fault fault : schedule) {
        doing = fault.toString();
        report.recovered(fault, scene.suffer(fault));
      }
      doing = "the last erasures";
      scene.drain();
    } catch (Exception | AssertionError e) {
      fail(doing, e);
      System.out.println(
          "  The job did not come to rest, so whatever it had not done yet counts against it.");
    }
  }

  /** Deals from a shuffled deck of the kinds, so that none comes twice before all have come. */
  private List<Fault> schedule(Rig rig, long seed) {
    List<Fault> deck = new ArrayList<>();
    for (Fault fault : only != null ? only : brief ? SHORT : List.of(Fault.values())) {
      fault.obstacle(rig).ifPresentOrElse(why -> report.notRun(fault, why), () -> deck.add(fault));
    }
    int wanted = faults == 0 || deck.isEmpty() ? deck.size() : faults;
    // Neighbouring seeds give java.util.Random nearly the same first numbers.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<Fault> schedule = new ArrayList<>();
    while (schedule.size() < wanted) {
      Collections.shuffle(deck, random);
      schedule.addAll(deck);
    }
    return schedule.subList(0, wanted);
  }

  private void judge(Promise promise, List<String> violations) {
    if (violations.isEmpty()) {
      report.pass(promise.words());
    } else {
      report.fail(promise.words() + Report.excerpt(violations));
    }
  }

  private void fail(String what, Throwable failure) {
    report.fail(what + ": " + failure);
    LoggerFactory.getLogger(ChaosRun.class).error("Failure in {}", what, failure);
  }
}
