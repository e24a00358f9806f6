package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.finality.Step;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe rotate}. */
@CommandLine.Command(
    name = "rotate",
    header = "Have the job rotate the keyring now, which makes earlier erasures final.",
    description =
        "Returns when the rotation has finished, or waits only for the vault or for Kafka.")
final class RotateCommand implements Callable<Integer> {
  @Mixin Target target;

  @Override
  public Integer call() {
    try (Session session = target.open(Level.JOB)) {
      Rotation rotation =
          Finality.awaitRotation(session, session.store().db().getExclusive(Rotation::request));
      Finality.awaitAnchor(session);
      Output.line(
          out -> {
            out.writeNumberField("rotation", rotation.number());
            out.writeStringField("step", rotation.step().wire());
            out.writeStringField("root", rotation.newRoot());
            Output.optional(
                out, "blockedBy", rotation.step() == Step.FINISHED ? null : rotation.blockedBy());
          });
      return Lethe.OK;
    }
  }
}
