package dev.lethe.store.keyring;

import java.util.Collection;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * The keyring's shape: a 16-way tree in heap order, with all leaves eight levels below the top.
 * Leaves are handed out in sequence, so the tree is dense and an erasure dirties eight nodes.
 */
public final class Tree {
  public static final long TOP = 1;
  public static final long FIRST_LEAF = 1L << 32;
  static final long END = 2 * FIRST_LEAF;
  private static final int FANOUT_BITS = 4;

  private Tree() {}

  public static long parent(long id) {
    return id >> FANOUT_BITS;
  }

  static LongStream children(long id) {
    return LongStream.range(id << FANOUT_BITS, (id + 1) << FANOUT_BITS);
  }

  public static boolean isLeaf(long id) {
    return id >= FIRST_LEAF;
  }

  /** Returns every node above the given ones, parents before their children. */
  static SortedSet<Long> ancestors(Collection<Long> ids) {
    SortedSet<Long> ancestors = new TreeSet<>();
    for (long id : ids) {
      long node = parent(id);
      while (node >= TOP && ancestors.add(node)) {
        node = parent(node);
      }
    }
    return ancestors;
  }
}
