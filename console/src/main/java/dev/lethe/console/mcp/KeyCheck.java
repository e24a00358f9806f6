package dev.lethe.console.mcp;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.keyring.RootTrial;
import dev.lethe.store.subject.Footprint;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.vault.RootState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Tries the keys that an erasure should have destroyed, and the present root as a control. */
final class KeyCheck {
  private KeyCheck() {}

  static Json.Fields run(Store store, Erasures.Status status) {
    if (status.stage() == Stage.DEFERRED) {
      return out -> {
        out.writeBooleanField("destroyed", false);
        status.writeFields(out);
        out.writeStringField("note", "a deferral destroys nothing, so no key was tried");
      };
    }
    Erasures log = new Erasures(store);
    Long finalIndex = status.finalIndex();
    String root =
        finalIndex != null && log.entry(finalIndex) instanceof Entry.Final last
            ? last.destroyedRoot()
            : store.db().get(tx -> rootOver(tx, status.index()));
    long keysLeft =
        log.entry(status.index()) instanceof Entry.Erased erased
            ? store.db().get(tx -> Footprint.keysLeft(tx, status.index(), erased))
            : 0;
    RootTrial trial = RootTrial.of(store, root);
    RootTrial control = tryPresentRoot(store);
    // Any earlier root opens an older backup, in which the keys lie too.
    long rootsLeft =
        new RootNames(store.pepper())
            .in(store.vault()).stream()
                .filter(other -> RootNames.number(other) <= RootNames.number(root))
                .count();
    return out -> {
      boolean rootsGone = trial.isDestroyed() && rootsLeft == 0;
      if (status.scope() == Scope.ALL) {
        out.writeBooleanField("destroyed", rootsGone && keysLeft == 0);
        out.writeNumberField("subjectKeysLeft", keysLeft);
      } else {
        out.writeNullField("destroyed");
        out.writeStringField(
            "note",
            "a partial erasure replaces the subject's key. Only the roots over the old one were"
                + " tried, not which memories the new one opens");
      }
      out.writeBooleanField("oldRootsDestroyed", rootsGone);
      status.writeFields(out);
      out.writeNumberField("oldRootsLeft", rootsLeft);
      write(out, "oldRoot", trial);
      write(out, "presentRoot", control);
    };
  }

  /**
   * Tries again if a rotation has replaced the root meanwhile, which is no fault of the vault's.
   */
  private static RootTrial tryPresentRoot(Store store) {
    RootTrial trial;
    do {
      trial = RootTrial.of(store, store.db().get(Head::read).root());
    } while (!trial.works() && !trial.root().equals(store.db().get(Head::read).root()));
    return trial;
  }

  /** Returns the last root over any of an erasure's keys. That of its notes is the last to go. */
  private static String rootOver(Tx tx, long erasure) throws SQLException {
    List<OpenErasure> open = OpenErasure.among(tx, List.of(erasure));
    return RootTrial.rootOver(tx, open.isEmpty() ? erasure : open.get(0).ready());
  }

  private static void write(JsonGenerator out, String name, RootTrial trial) throws IOException {
    out.writeObjectFieldStart(name);
    out.writeStringField("name", trial.root());
    out.writeStringField(
        "tried", trial.onOldCopy() ? "opening the top key of its export" : "wrapping a new key");
    out.writeBooleanField("worked", trial.works());
    out.writeStringField(
        "vaultSays",
        trial.state() instanceof RootState.Dying dying
            ? "to be destroyed at " + dying.due()
            : trial.state() instanceof RootState.Gone ? "gone" : "live");
    out.writeEndObject();
  }
}
