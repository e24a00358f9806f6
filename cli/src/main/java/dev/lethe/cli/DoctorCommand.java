package dev.lethe.cli;

import dev.lethe.cli.doctor.Doctor;
import dev.lethe.cli.doctor.Finding;
import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.Wire;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe doctor}. */
@CommandLine.Command(
    name = "doctor",
    header = "Check the services, and say how to fix each problem.",
    description = {
      "Checks connections, SQL rights, the topics, Object Lock, the signing keys, the vault and each other store. It changes nothing. Run it with the job's settings and credentials.",
      "Exits with 1 if it finds a problem. Warnings leave the status at 0."
    })
final class DoctorCommand implements Callable<Integer> {
  @Mixin Target target;

  private boolean problems;

  @Override
  public Integer call() {
    try (Session session = target.open(Level.SERVERS)) {
      Doctor.examine(session.store(), session.options(), this::print);
    }
    return problems ? Lethe.NO : Lethe.OK;
  }

  private void print(Finding finding) {
    problems |= finding.status() == Finding.Status.PROBLEM;
    Output.line(
        out -> {
          out.writeStringField("check", finding.check());
          out.writeStringField("status", Wire.of(finding.status()));
          Output.optional(out, "found", finding.found());
          Output.optional(out, "fix", finding.fix());
        });
  }
}
