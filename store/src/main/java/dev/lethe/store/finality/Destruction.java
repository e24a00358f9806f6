package dev.lethe.store.finality;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Decoder;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.db.Tx;
import dev.lethe.store.kafka.PartitionReader;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.keyring.Tree;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.ClearSubjects;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.OpenErasure;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Erases everyone at once, by destroying every root. There is no way back. */
public final class Destruction {
  private Destruction() {}

  /**
   * How far a destruction has come.
   *
   * @param index the destroy entry's place in the log
   * @param blockedBy null once it is final
   */
  public record Outcome(long index, @Nullable String blockedBy) {}

  /** Destroys the installation, or goes on from an earlier call until the destruction is final. */
  public static Outcome run(Store store) {
    if (!store.db().get(Head::read).condition().equals(Head.DESTROYED)) {
      Installation.checkCurrent(store);
    }
    Pepper pepper = store.pepper();
    UUID deployment = UUID.randomUUID();
    long index = store.db().getExclusive(tx -> shredAll(tx, pepper, deployment));
    Anchorer.catchUp(store);

    String root = store.db().get(Head::read).root();
    Set<String> roots = new TreeSet<>(new RootNames(pepper).in(store.vault()));
    roots.add(root);
    // A vault's listing can lag behind a root that was just made.
    store.db().get(Rotation::open).forEach(r -> roots.addAll(List.of(r.oldRoot(), r.newRoot())));
    List<String> reasons = new ArrayList<>(Reaper.reap(store.vault(), roots).values());
    List<Mark> clear = clearInput(store);
    ClearInput.stopServing(store, clear).ifPresent(reasons::add);
    if (!reasons.isEmpty()) {
      return new Outcome(index, String.join("; ", reasons));
    }
    long rotation = RootNames.number(root);
    Finals.log(store, index, rotation, root, false);
    store.db().runExclusive(tx -> logFinal(tx, pepper, index, root, store.backends().storeNames()));
    Anchorer.catchUp(store);
    return new Outcome(index, null);
  }

  private static long shredAll(Tx tx, Pepper pepper, UUID deployment) throws SQLException {
    Head head = Head.read(tx);
    // Nothing is erased after this, so the residue mark stays where the destroy entry ends.
    if (head.condition().equals(Head.DESTROYED)) {
      return head.residue() - 1;
    }
    Attempts.begin(tx, deployment);
    long subjects =
        tx.number(
            "SELECT count(DISTINCT owner) FROM lethe.keyring WHERE substring(owner, 25, 7) <> ?",
            (Object) new byte[7]); // As Ref.isPerson tells them from groups and notes.
    // Without the top key, nothing below it opens.
    tx.update("DELETE FROM lethe.keyring WHERE id = ?", Tree.TOP);
    long size = LogTable.append(tx, pepper, new Entry.Destroyed(Entries.now(), subjects));
    markDestroyed(tx, size - 1);
    return size - 1;
  }

  /** Records that the entry at {@code index} destroyed the installation. */
  public static void markDestroyed(Tx tx, long index) throws SQLException {
    Head.setCondition(tx, Head.DESTROYED);
    Head.setResidue(tx, index + 1);
  }

  /** Returns where clear input ends. The job will never read the backlog, so this reads it. */
  private static List<Mark> clearInput(Store store) {
    List<Mark> ends = Mark.note(store.kafka());
    Map<InputPartition, Mark> clear = new HashMap<>();
    ClearInput.below(store, ends).forEach(mark -> clear.put(mark.end().partition(), mark));
    Map<InputPartition, Offsets.Cursor> cursors = store.db().get(Offsets::read);
    Map<InputPartition, Long> starts = store.kafka().starts(store.kafka().layout().partitions());
    try (PartitionReader reader = store.kafka().reader()) {
      for (Mark end : ends) {
        InputPartition part = end.end().partition();
        Offsets.Cursor at = cursors.get(part);
        long read = at != null && at.topicId().equals(end.topicId()) ? at.next() : 0;
        reader.read(
            part,
            Math.max(read, starts.getOrDefault(part, 0L)),
            end.end().offset(),
            record -> {
              if (Decoder.isClear(record.key() != null, record.value())) {
                clear.put(part, new Mark(end.topicId(), new Place(part, record.offset() + 1)));
              }
            });
      }
    }
    if (!clear.isEmpty()) {
      store.db().run(tx -> ClearSubjects.mark(tx, List.of(Ref.NOBODY)));
    }
    return List.copyOf(clear.values());
  }

  private static void logFinal(Tx tx, Pepper pepper, long index, String root, Set<String> stores)
      throws SQLException {
    if (!OpenErasure.finals(tx, List.of(index)).isEmpty()) {
      return;
    }
    boolean hadClear = tx.first("SELECT 1 FROM lethe.clear_subjects LIMIT 1", row -> 1).isPresent();
    Entry entry =
        Finals.entry(
            index,
            RootNames.number(root),
            root,
            hadClear,
            Finals.copies(List.of(), stores, Sources.notCovered(tx)));
    Ledger ledger = new Ledger(tx);
    ledger.apply(LogTable.append(tx, pepper, entry) - 1, entry, null);
    ledger.flush();
  }
}
