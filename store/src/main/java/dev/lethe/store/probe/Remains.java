package dev.lethe.store.probe;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Finding;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.audit.KeyHoard;
import dev.lethe.store.db.Tx;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.keyring.KeyRow;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.ProbeTable;
import dev.lethe.store.subject.Rows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The attempt on an erased subject: finds what is left of their keys and rows, and tries it. */
final class Remains {
  private final Store store;
  private final Map<Owner, Long> leaves = new HashMap<>();
  private final List<KeyRow> wrapped = new ArrayList<>();
  private final List<MemoryRow> ciphertexts = new ArrayList<>();

  private Remains(Store store) {
    this.store = store;
  }

  static Evidence attack(Store store, Ref ref) {
    long erasure = store.db().get(tx -> new Ledger(tx).erasure(ref)).orElseThrow();
    Erasures erasures = new Erasures(store);
    Stage stage = erasures.status(erasure).stage();
    List<Ref> ids = ((Entry.Certified) erasures.entry(erasure)).person();

    Remains remains = new Remains(store);
    remains.findSpecimens(ids, stage);
    remains.findInDatabase(ids);
    int keys = (int) remains.wrapped.stream().filter(key -> key.owner() != null).count();
    return remains.tryKeys(
        Set.copyOf(ids),
        new Finding.Attempt(erasure, stage.wire(), remains.ciphertexts.size(), keys));
  }

  private void findSpecimens(List<Ref> ids, Stage stage) {
    List<Specimen> specimens =
        store.db().get(tx -> ProbeTable.latest(tx, ids)).stream()
            .map(latest -> latest.result().specimen())
            .filter(Objects::nonNull)
            .map(sha256 -> Specimen.read(store.exports(), sha256))
            .toList();
    for (Specimen specimen : specimens) {
      if (store.db().get(tx -> isErased(tx, specimen.key()))) {
        leaves.put(requireNonNull(specimen.key().owner()), specimen.key().id());
        ciphertexts.add(specimen.row());
        // Until then a backup's keys open by design, and trying them would only undo the erasure.
        if (stage == Stage.FINAL) {
          wrapped.addAll(specimen.path());
        }
      }
    }
  }

  private void findInDatabase(List<Ref> ids) {
    for (KeyRow key : store.db().get(tx -> KeyRow.heldBy(tx, ids))) {
      if (store.db().get(tx -> isErased(tx, key))) {
        leaves.put(requireNonNull(key.owner()), key.id());
        wrapped.add(key);
      }
    }
    for (long leaf : leaves.values()) {
      ciphertexts.addAll(store.db().get(tx -> Rows.newest(tx, leaf, Living.ROWS)));
    }
  }

  /** An id may have been unlinked before the erasure, or reopened after it. */
  private static boolean isErased(Tx tx, KeyRow key) throws SQLException {
    Owner owner = requireNonNull(key.owner());
    return owner.generation() < new Ledger(tx).lifecycle(owner.ref()).generation();
  }

  private Evidence tryKeys(Set<Ref> ids, Finding.Attempt attempt) {
    try (KeyHoard hoard = new KeyHoard(ids)) {
      wrapped.forEach(hoard::add);
      hoard.open(store);
      List<KeyHoard.Opened> opened =
          hoard.leaves().stream().filter(key -> leaves.containsKey(key.owner())).toList();
      if (!opened.isEmpty()) {
        return new Evidence(Finding.RECOVERED, decrypt(opened), attempt, null);
      }
    }
    return ciphertexts.isEmpty()
        ? new Evidence(Finding.NOTHING_FOUND, new Evidence.Missing(Cause.NO_VECTOR), attempt, null)
        : new Evidence(
            Finding.NOTHING_OPENED,
            new Evidence.Closed(ciphertexts.get(0).ciphertext()),
            attempt,
            null);
  }

  private Evidence.Exhibit decrypt(List<KeyHoard.Opened> keys) {
    for (KeyHoard.Opened found : keys) {
      long leaf = requireNonNull(leaves.get(found.owner()));
      try (SubjectKey key = new SubjectKey(found.owner(), leaf, found.key().copy())) {
        for (MemoryRow row : ciphertexts) {
          // It may be under another of the person's keys.
          if (key.read(row).map(Evidence.Opened::of).orElse(null)
              instanceof Evidence.Opened vector) {
            return vector;
          }
        }
      }
    }
    return new Evidence.Missing(Cause.NO_VECTOR);
  }
}
