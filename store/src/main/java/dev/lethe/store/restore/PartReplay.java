package dev.lethe.store.restore;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Leaves;
import dev.lethe.store.subject.Inventory;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Pruning;
import java.util.List;

/** Destroys again the single memories and the purposes that were erased after a backup. */
final class PartReplay {
  private static final int ERASURES_PER_TRANSACTION = 100;

  private PartReplay() {}

  /**
   * Runs once the keyring is restored. Of those that a rotation covered, nothing is left by then.
   *
   * @param lacking the partial erasures that the backup is older than, in order
   */
  static void run(Store store, List<Entry.ErasedPart> lacking) {
    Pepper pepper = store.pepper();
    Keyring keyring = store.keyring();
    for (List<Entry.ErasedPart> erasures : Tx.slices(lacking, ERASURES_PER_TRANSACTION)) {
      store
          .db()
          .runExclusive(
              tx -> {
                try (Leaves leaves = keyring.leaves(tx)) {
                  Ledger ledger = new Ledger(tx);
                  Pruning pruning = new Pruning(tx, leaves, new Inventory(tx, pepper));
                  for (Entry.ErasedPart e : erasures) {
                    Person person = new Person(ledger.ties(), e.person());
                    long unused = pruning.erase(ledger, person, e.purposes(), e.ids());
                  }
                  pruning.flush();
                }
              });
    }
  }
}
