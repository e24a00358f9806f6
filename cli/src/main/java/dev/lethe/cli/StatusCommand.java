package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Subject;
import dev.lethe.store.Installation;
import dev.lethe.store.dossier.Dossier;
import dev.lethe.store.finality.Erasures;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code lethe status}. */
@CommandLine.Command(
    name = "status",
    header = "List the erasures that are not final, or show where one person stands.",
    description =
        "On an embedded stack that is not running, it first lets open erasures and expiries go as far as they can.")
final class StatusCommand implements Callable<Integer> {
  @Option(names = "--subject", paramLabel = "ID", description = "One person's id.")
  @Nullable String id;

  @Option(names = "--tenant", paramLabel = "NAME", description = "Their tenant, if they have one.")
  @Nullable String tenant;

  @Mixin Target target;

  @Override
  public Integer call() {
    if (id == null && tenant != null) {
      throw new LetheException("--tenant goes with --subject");
    }
    Subject subject = id == null ? null : Subject.of(tenant, id);
    try (Session session = target.open(Level.DATABASE)) {
      Installation.checkCurrent(session.store());
      if (!session.ownsStack() || !session.store().db().get(Finality::isOwed)) {
        return report(session, subject);
      }
    }
    try (Session session = target.open(Level.JOB)) {
      Finality.await(session);
      return report(session, subject);
    }
  }

  private static int report(Session session, @Nullable Subject subject) {
    if (subject == null) {
      Erasures erasures = new Erasures(session.store());
      AtomicLong open = new AtomicLong();
      erasures.forEachOpen(
          status -> {
            Output.line(session.describe(erasures, status));
            open.incrementAndGet();
          });
      Output.note("Open erasures: " + open);
      return Lethe.OK;
    }
    Dossier dossier = Dossier.read(session.store(), subject);
    Long index = dossier.standing().current();
    Erasures erasures = new Erasures(session.store());
    Json.Fields erasure =
        index == null ? out -> {} : session.describe(erasures, erasures.status(index), subject);
    Long part = dossier.partial();
    Json.Fields partial =
        part == null ? null : session.describe(erasures, erasures.status(part), subject);
    Output.line(
        out -> {
          dossier.writeFields(out);
          dossier.writeAliasIds(out);
          out.writeStringField("ref", session.store().pepper().identify(subject).ref().toString());
          erasure.writeTo(out);
          Json.writeOptionalObject(out, "partial", partial);
        });
    return Lethe.OK;
  }
}
