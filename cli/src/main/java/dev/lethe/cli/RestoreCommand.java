package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.io.ProgressBar;
import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.restore.Restore;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe restore}. */
@CommandLine.Command(
    name = "restore",
    header = "Bring an old database up to the keyring export and the anchored log.",
    description = {
      "Put the backup in place first. Everyone in it comes back, except the erased. Later writes come back as far as Kafka can still give them.",
      "Prints what the backup lacked; the log names each write that is lost."
    })
final class RestoreCommand implements Callable<Integer> {
  @Mixin Target target;

  @Override
  public Integer call() {
    Optional<Entry.Restored> restored;
    boolean embedded;
    try (Session session = target.open(Level.SERVERS);
        ProgressBar bar = new ProgressBar("log entries")) {
      restored = Restore.run(session.store(), bar::update);
      embedded = session.ownsStack();
    }
    if (restored.isEmpty()) {
      Output.line(out -> out.writeBooleanField("restored", false));
      Output.note("The database is up to date; nothing was changed.");
      return Lethe.OK;
    }
    if (embedded) {
      try (Session session = target.open(Level.JOB)) {
        Finality.awaitRotation(
            session, session.store().db().get(Rotation::latest).orElseThrow().number());
        Finality.awaitAnchor(session);
      }
    } else {
      Output.note(
          "Start the job again. It replaces every inner key, and finishes the open erasures.");
    }
    Entry.Restored report = restored.get();
    Output.line(
        out -> {
          out.writeBooleanField("restored", true);
          out.writeNumberField("lacked", report.lacked());
          out.writeNumberField("recovered", report.recovered());
          out.writeNumberField("erased", report.erased());
          out.writeNumberField("lost", report.lost());
          out.writeNumberField("keysLost", report.keysLost());
          out.writeNumberField("notesLost", report.notesLost());
          out.writeNumberField("unlogged", report.unlogged());
        });
    return Lethe.OK;
  }
}
