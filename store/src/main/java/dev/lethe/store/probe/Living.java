package dev.lethe.store.probe;

import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Finding;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Head;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import dev.lethe.store.keyring.KeyRow;
import dev.lethe.store.keyring.Leaves;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Rows;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads the vectors of subjects who are not erased. Shared memories are left alone. */
final class Living {
  /** How many of the newest rows under a key a probe looks at. */
  static final int ROWS = 32;

  private static final Duration POLL = Duration.ofMillis(100);

  private record Held(SubjectKey key, MemoryRow row) {
    Evidence.Exhibit open() {
      Memory memory = Memory.decode(key.decrypt(row));
      return memory.hasExpired(System.currentTimeMillis())
          ? new Evidence.Missing(Cause.NO_VECTOR)
          : Evidence.Opened.of(memory);
    }
  }

  private Living() {}

  /** Returns a person's newest vector, or nothing if they are erased. */
  static Optional<Evidence> newest(Store store, Ref ref) {
    return store
        .keyring()
        .read(
            (tx, paths) -> {
              Ledger ledger = new Ledger(tx);
              return ledger.lifecycle(ref).erased()
                  ? Optional.empty()
                  : Optional.of(newest(tx, paths, ledger, Person.of(ledger.ties(), ref)));
            });
  }

  /** Returns the vector of a sampled write, once that is committed. */
  static Evidence sampled(Store store, Probe.Sampled write) {
    while (store.db().get(tx -> isInFlight(tx, write))) {
      Pause.sleep(POLL);
    }
    return store.keyring().read((tx, paths) -> sampled(tx, paths, write));
  }

  private static Evidence newest(Tx tx, Paths paths, Ledger ledger, Person person)
      throws SQLException {
    if (person.isRestricted(List.of())) {
      return Evidence.none(Cause.RESTRICTED);
    }
    try (Leaves leaves = new Leaves(tx, () -> paths)) {
      List<Held> rows = new ArrayList<>();
      for (SubjectKey key : leaves.find(ledger.owners(person.ids()))) {
        Kept.inherit(tx, List.of(key));
        Rows.newest(tx, key.leaf(), ROWS).forEach(row -> rows.add(new Held(key, row)));
      }
      rows.sort(Comparator.comparing(Held::row, MemoryRow.AGE.reversed()));
      for (Held held : rows) {
        if (held.open() instanceof Evidence.Opened vector) {
          return new Evidence(Finding.MEASURED, vector, null, Specimen.of(tx, held.key(), vector));
        }
      }
      return Evidence.none(Cause.NO_VECTOR);
    }
  }

  private static Evidence sampled(Tx tx, Paths paths, Probe.Sampled write) throws SQLException {
    Optional<MemoryRow> row =
        Rows.find(tx, write.leaf(), write.fence(), write.batch(), write.serial());
    Optional<Owner> owner =
        KeyRow.withIds(tx, List.of(write.leaf())).stream().findFirst().map(KeyRow::owner);
    if (row.isEmpty() || owner.isEmpty()) {
      return Evidence.none(Cause.NO_VECTOR);
    }
    if (Person.of(new Ledger(tx).ties(), owner.get().ref()).isRestricted(List.of())) {
      return Evidence.none(Cause.RESTRICTED);
    }
    try (Leaves leaves = new Leaves(tx, () -> paths)) {
      SubjectKey key = leaves.find(List.of(owner.get())).get(0);
      Kept.inherit(tx, List.of(key));
      return new Evidence(Finding.MEASURED, new Held(key, row.get()).open(), null, null);
    }
  }

  private static boolean isInFlight(Tx tx, Probe.Sampled write) throws SQLException {
    return Head.read(tx).fence() == write.fence()
        && Attempts.published(tx, write.fence()) <= write.batch();
  }
}
