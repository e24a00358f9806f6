package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.store.finality.Erasures;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code lethe certificate}. */
@CommandLine.Command(
    name = "certificate",
    header = "Save the certificate of an erasure, at the stage that it has reached.",
    description = "Exits with 1 if an erasure is not anchored yet, and so has no certificate.")
final class CertificateCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "INDEX",
      arity = "1..*",
      description = "The `certificate` of a record on the results topic.")
  List<Long> indexes;

  @Mixin Target target;

  @Override
  public Integer call() {
    try (Session session = target.open(Level.DATABASE)) {
      Erasures erasures = new Erasures(session.store());
      List<Erasures.Status> statuses = erasures.statuses(indexes);
      statuses.forEach(status -> Output.line(session.describe(erasures, status)));
      return statuses.stream().anyMatch(status -> !status.hasCertificate()) ? Lethe.NO : Lethe.OK;
    }
  }
}
