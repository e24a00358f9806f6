package dev.lethe.store.keyring;

import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Applies keyring exports to an older database. Running it again after a crash is safe. */
public final class ExportReplay {
  private ExportReplay() {}

  /** Is shown the database's keys that an export lacks, in the transaction that deletes them. */
  public interface Witness {
    void dropping(Tx tx, List<KeyRow> keys) throws SQLException;
  }

  /** Returns the exports that the database lacks, oldest first. */
  public static List<Exports.Manifest> missing(Store store) {
    String root = store.db().get(Head::read).root();
    long rotation = RootNames.number(root);
    List<Exports.Manifest> missing = new ArrayList<>();
    // A backup can hold a root that was never exported, whose number another rotation then took.
    Exports.read(store, rotation).filter(own -> !own.root().equals(root)).ifPresent(missing::add);
    LongStream.iterate(rotation + 1, number -> number + 1)
        .mapToObj(number -> Exports.read(store, number))
        .takeWhile(Optional::isPresent)
        .forEachOrdered(next -> missing.add(next.orElseThrow()));
    return missing;
  }

  /** Applies one export. */
  public static void apply(Store store, Exports.Manifest manifest, Witness witness) {
    for (String hash : manifest.parts()) {
      ExportPart part = Exports.part(store, manifest, hash);
      store.db().runExclusive(tx -> replaceChildren(tx, part, witness));
    }
    for (String hash : manifest.kept()) {
      byte[] piece = Exports.piece(store, manifest, hash);
      store.db().runExclusive(tx -> Kept.restore(tx, piece));
    }
    store
        .db()
        .runExclusive(
            tx -> {
              tx.update("DELETE FROM lethe.keyring WHERE id = ?", Tree.TOP);
              KeyRow.insert(tx, List.of(manifest.topRow()));
              tx.update(
                  """
                  UPDATE lethe.head SET root = ?,
                    next_leaf = greatest(next_leaf, (SELECT max(id) + 1 FROM lethe.keyring))
                  WHERE id = 1""",
                  manifest.root());
            });
  }

  private static void replaceChildren(Tx tx, ExportPart part, Witness witness) throws SQLException {
    Map<Long, KeyRow> exported = new HashMap<>();
    part.children().forEach(row -> exported.put(row.id(), row));
    List<KeyRow> present = KeyRow.childrenOf(tx, part.nodes());
    List<KeyRow> dropped = new ArrayList<>();
    for (KeyRow row : present) {
      KeyRow successor = exported.get(row.id());
      // After an earlier restore, a place can have been given out a second time.
      if (successor == null
          || successor.fence() != row.fence()
          || !Objects.equals(successor.owner(), row.owner())) {
        dropped.add(row);
      }
    }
    // An inner key that the export lacks takes its subtree along.
    List<KeyRow> level = List.copyOf(dropped);
    while (!level.isEmpty()) {
      level =
          KeyRow.childrenOf(
              tx, level.stream().map(KeyRow::id).filter(id -> !Tree.isLeaf(id)).toList());
      dropped.addAll(level);
    }
    witness.dropping(tx, dropped);
    tx.updateAll(
        "DELETE FROM lethe.keyring WHERE id = ANY (?::INT8[])",
        Stream.concat(present.stream(), dropped.stream()).toList(),
        Column.int8(KeyRow::id));
    // At once rather than by the sweeper, since the place may now hold someone else's key.
    tx.updateAll(
        "DELETE FROM lethe.memories WHERE leaf = ANY (?::INT8[])",
        dropped,
        Column.int8(KeyRow::id));
    Set<Long> originals = new HashSet<>(exported.keySet());
    part.heirs().forEach(originals::remove);
    dropped.forEach(row -> originals.add(row.id()));
    Kept.delete(tx, originals);
    KeyRow.insert(tx, part.children());
  }
}
