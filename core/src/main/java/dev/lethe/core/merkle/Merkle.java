package dev.lethe.core.merkle;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Primitives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** RFC 6962 hashing, and the checks of its two kinds of proof. */
public final class Merkle {
  public static final int HASH_BYTES = 32;

  private static final byte[] LEAF = {0};
  private static final byte[] NODE = {1};

  /** The subtree over the entries from {@code from} up to but not including {@code to}. */
  record Span(long from, long to) {}

  private Merkle() {}

  public static byte[] emptyRoot() {
    return Primitives.sha256();
  }

  public static byte[] leafHash(byte[] entry) {
    return Primitives.sha256(LEAF, entry);
  }

  public static byte[] nodeHash(byte[] left, byte[] right) {
    return Primitives.sha256(NODE, left, right);
  }

  /** Checks that the leaf is at {@code index} in the tree of that size and root. */
  public static void verifyInclusion(
      long index, long size, byte[] leafHash, List<byte[]> proof, byte[] root) {
    if (index < 0 || index >= size) {
      throw new IntegrityException("a log of " + size + " entries has no entry " + index);
    }
    List<Span> path = inclusionPath(index, size);
    checkShape(proof, path);
    byte[] hash = leafHash;
    for (int i = 0; i < path.size(); i++) {
      boolean left = path.get(i).to() <= index;
      hash = left ? nodeHash(proof.get(i), hash) : nodeHash(hash, proof.get(i));
    }
    if (leafHash.length != HASH_BYTES || !Arrays.equals(hash, root)) {
      throw new IntegrityException(
          "entry " + index + " is not in the signed log: the entry or its proof was changed");
    }
  }

  /** Checks that the new tree begins with the old one, which cannot be empty. */
  public static void verifyConsistency(
      long oldSize, byte[] oldRoot, long newSize, byte[] newRoot, List<byte[]> proof) {
    if (oldSize <= 0 || oldSize > newSize) {
      throw new IntegrityException("no proof leads from " + oldSize + " entries to " + newSize);
    }
    List<Span> path = consistencyPath(oldSize, newSize);
    checkShape(proof, path);
    // A proof starts with the old tree's last complete subtree, unless that is the whole old tree.
    boolean seeded = !path.isEmpty() && path.get(0).to() == oldSize;
    byte[] oldHash = seeded ? proof.get(0) : oldRoot;
    byte[] newHash = oldHash;
    for (int i = seeded ? 1 : 0; i < path.size(); i++) {
      if (path.get(i).to() < oldSize) {
        oldHash = nodeHash(proof.get(i), oldHash);
        newHash = nodeHash(proof.get(i), newHash);
      } else {
        newHash = nodeHash(newHash, proof.get(i));
      }
    }
    if (!Arrays.equals(oldHash, oldRoot) || !Arrays.equals(newHash, newRoot)) {
      throw new IntegrityException(
          "the log of " + newSize + " entries does not extend the one of " + oldSize);
    }
  }

  /** Returns the subtrees whose hashes make up an inclusion proof, in its order. */
  static List<Span> inclusionPath(long index, long size) {
    return path(index + 1, size, true);
  }

  /** Returns the subtrees whose hashes make up a consistency proof, in its order. */
  static List<Span> consistencyPath(long oldSize, long size) {
    return path(oldSize, size, false);
  }

  /** Descends to the leaf, or else the largest subtree, that ends at {@code end}. */
  private static List<Span> path(long end, long size, boolean toLeaf) {
    List<Span> path = new ArrayList<>();
    long from = 0;
    long to = size;
    while (toLeaf ? to - from > 1 : to > end) {
      long split = from + Long.highestOneBit(to - from - 1);
      if (end <= split) {
        path.add(new Span(split, to));
        to = split;
      } else {
        path.add(new Span(from, split));
        from = split;
      }
    }
    if (!toLeaf && from > 0) {
      path.add(new Span(from, to));
    }
    Collections.reverse(path);
    return path;
  }

  private static void checkShape(List<byte[]> proof, List<Span> path) {
    if (proof.size() != path.size()) {
      throw new IntegrityException(
          "the proof has " + proof.size() + " hashes where " + path.size() + " are needed");
    }
    if (proof.stream().anyMatch(hash -> hash.length != HASH_BYTES)) {
      throw new IntegrityException("a hash in the proof is not " + HASH_BYTES + " bytes long");
    }
  }
}
