package dev.lethe.store.keyring;

import dev.lethe.core.crypto.Secret;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * Replaces the inner keys above shredded leaves.
 *
 * <p>It works from the bottom up, in small transactions that each leave a whole tree. A parent is
 * replaced after its children, so no key that ever wrapped a shredded one is wrapped by a key that
 * survives. That holds for the keys of aborted transactions too, and each retry draws new ones.
 */
public final class Rekeying {
  private static final int NODES_PER_TRANSACTION = 256;

  private Rekeying() {}

  /** Fixes a rotation's cut-off: it takes the leaves that are dirty now. */
  public static void cutOff(Tx tx, long rotation) throws SQLException {
    tx.update("UPDATE lethe.dirty SET rotation = ? WHERE rotation = 0", rotation);
  }

  /** Forgets a rotation's dirty leaves, once its export is safe. */
  public static void forget(Tx tx, long rotation) throws SQLException {
    tx.update("DELETE FROM lethe.dirty WHERE rotation = ?", rotation);
  }

  /** Makes the next rotation replace every inner key. */
  public static void dirtyEverything(Tx tx) throws SQLException {
    tx.update("DELETE FROM lethe.dirty WHERE true");
    Keyring.markDirty(
        tx,
        tx.list(
            "SELECT id * 16 FROM lethe.keyring WHERE id < ?",
            row -> row.getLong(1),
            Tree.FIRST_LEAF));
    // So that the export has what they inherited.
    Keyring.markDirty(tx, Kept.leaves(tx));
  }

  /**
   * Returns the leaves that an export of these inner keys has, and that may have been replaced
   * since the export before. That includes ones from after the rotation's cut-off.
   */
  static Set<Long> changedUnder(Tx tx, Set<Long> nodes) throws SQLException {
    Set<Long> leaves = new HashSet<>();
    tx.forEach("SELECT leaves FROM lethe.dirty", row -> leaves.addAll(Tx.longs(row, 1)));
    leaves.removeIf(leaf -> !nodes.contains(Tree.parent(leaf)));
    return leaves;
  }

  /**
   * Makes the next rotation replace the keys above the first free place, wherever that has been
   * since it was {@code from}, or 0 if only now counts.
   *
   * <p>A commit that was aborted, or lost before it was anchored, leaves no trace in the tables.
   * Any keys that it made hang from one of these paths, in files that someone may have kept.
   */
  public static void dirtyEdges(Tx tx, long from) throws SQLException {
    long edge = Head.read(tx).nextLeaf();
    long first = Tree.parent(from == 0 ? edge : from);
    Keyring.markDirty(
        tx, LongStream.rangeClosed(first, Tree.parent(edge)).mapToObj(node -> node * 16).toList());
  }

  /** Returns the inner keys that a rotation replaces, the top first. */
  static SortedSet<Long> nodes(Tx tx, long rotation) throws SQLException {
    SortedSet<Long> nodes = new TreeSet<>(List.of(Tree.TOP));
    tx.forEach(
        "SELECT leaves FROM lethe.dirty WHERE rotation = ?",
        row -> nodes.addAll(Tree.ancestors(Tx.longs(row, 1))),
        rotation);
    return nodes;
  }

  /**
   * Replaces all of a rotation's inner keys, and puts the top under {@code newRoot}.
   *
   * @param stillDue asked in each transaction; false once someone else has finished
   * @param finish runs in the transaction that changes the root
   */
  public static void run(
      Store store,
      long rotation,
      String newRoot,
      Database.Work<Boolean> stillDue,
      Database.Action finish) {
    SortedSet<Long> nodes = store.db().get(tx -> nodes(tx, rotation));
    for (long level = Tree.parent(Tree.FIRST_LEAF); level > Tree.TOP; level = Tree.parent(level)) {
      for (List<Long> slice : Tx.slices(nodes.subSet(level, 2 * level), NODES_PER_TRANSACTION)) {
        if (!store.keyring().change((tx, paths) -> stillDue.run(tx) && replace(tx, paths, slice))) {
          return;
        }
      }
    }
    store.vault().create(newRoot);
    try (Secret top = Secret.generate()) {
      KeyRow topRow = KeyRow.top(store.vault(), newRoot, top);
      store
          .keyring()
          .change(
              (tx, paths) -> {
                if (stillDue.run(tx)) {
                  replaceTop(tx, paths, top, topRow);
                  tx.update("UPDATE lethe.head SET root = ? WHERE id = 1", newRoot);
                  finish.run(tx);
                }
                return true;
              });
    }
  }

  private static boolean replace(Tx tx, Paths paths, List<Long> nodes) throws SQLException {
    // The first child's place loads a node's own key too, even when it has no children left.
    Set<Long> absent = paths.loadAbove(nodes.stream().map(node -> node * 16).toList());
    List<KeyRow> children = KeyRow.childrenOf(tx, nodes);
    List<Secret> keys = children.stream().map(paths::unwrap).toList();
    List<KeyRow> rows = new ArrayList<>();
    nodes.stream().filter(node -> !absent.contains(node)).forEach(n -> rows.add(paths.draw(n, 0)));
    for (int i = 0; i < children.size(); i++) {
      KeyRow child = children.get(i);
      try (Secret key = keys.get(i)) {
        rows.add(paths.wrap(child.id(), child.owner(), child.fence(), key));
      }
    }
    KeyRow.rewrap(tx, rows);
    return true;
  }

  private static void replaceTop(Tx tx, Paths paths, Secret top, KeyRow topRow)
      throws SQLException {
    List<KeyRow> rows = new ArrayList<>(List.of(topRow));
    for (KeyRow child : KeyRow.childrenOf(tx, List.of(Tree.TOP))) {
      try (Secret key = paths.unwrap(child)) {
        rows.add(KeyRow.wrap(child.id(), null, child.fence(), top, key));
      }
    }
    KeyRow.rewrap(tx, rows);
  }
}
