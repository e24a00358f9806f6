package dev.lethe.core.merkle;

import dev.lethe.core.crypto.Primitives;
import java.util.ArrayList;
import java.util.List;

/** The recursive definitions of RFC 6962, section 2.1, over {@link MemoryLog}'s entries. */
final class NaiveTree {
  private NaiveTree() {}

  static byte[] hash(int from, int to) {
    if (to == from) {
      return Primitives.sha256();
    }
    if (to - from == 1) {
      return Primitives.sha256(new byte[] {0}, MemoryLog.entry(from));
    }
    int split = split(from, to);
    return Primitives.sha256(new byte[] {1}, hash(from, split), hash(split, to));
  }

  static List<byte[]> path(int index, int from, int to) {
    if (to - from == 1) {
      return new ArrayList<>();
    }
    int split = split(from, to);
    List<byte[]> path = index < split ? path(index, from, split) : path(index, split, to);
    path.add(index < split ? hash(split, to) : hash(from, split));
    return path;
  }

  static List<byte[]> subproof(int old, int from, int to, boolean known) {
    if (old == to) {
      return new ArrayList<>(known ? List.of() : List.of(hash(from, to)));
    }
    int split = split(from, to);
    List<byte[]> proof =
        old <= split ? subproof(old, from, split, known) : subproof(old, split, to, false);
    proof.add(old <= split ? hash(split, to) : hash(from, split));
    return proof;
  }

  private static int split(int from, int to) {
    int left = 1;
    while (left * 2 < to - from) {
      left *= 2;
    }
    return from + left;
  }
}
