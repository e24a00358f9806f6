package dev.lethe.store.restore;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Leaves;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Pruning;
import java.sql.SQLException;
import java.util.List;

/** Destroys again the single memories and the purposes that were erased after a backup. */
final class PartReplay {
  private PartReplay() {}

  /**
   * Runs once the keyring is restored. An export has the new key of those that a rotation covered,
   * and then their rows only have to go. The others are carried out again.
   *
   * @param lacking the partial erasures that the backup is older than, in order
   */
  static void run(Store store, List<Entry.ErasedPart> lacking) {
    Pepper pepper = store.pepper();
    for (Owner owner : store.db().get(Kept::owners)) {
      change(
          store,
          (tx, leaves) -> {
            for (SubjectKey key : leaves.find(List.of(owner))) {
              new Pruning(tx, leaves).removeUnreadable(key);
            }
          });
    }
    for (Entry.ErasedPart erasure : lacking) {
      change(
          store,
          (tx, leaves) -> {
            Ledger ledger = new Ledger(tx);
            Pruning pruning = new Pruning(tx, leaves);
            Person person = new Person(ledger.ties(), erasure.person());
            long unused = pruning.erase(ledger, person, erasure.purposes(), erasure.ids(), pepper);
            pruning.flush();
          });
    }
  }

  private interface Change {
    void run(Tx tx, Leaves leaves) throws SQLException;
  }

  private static void change(Store store, Change change) {
    Keyring keyring = store.keyring();
    store
        .db()
        .runExclusive(
            tx -> {
              try (Leaves leaves = keyring.leaves(tx)) {
                change.run(tx, leaves);
              }
            });
  }
}
