package dev.lethe.core.certificate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.merkle.Merkle;
import dev.lethe.core.note.StrictBase64;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A log of any size, of which only a few entries are known. The other subtrees are just hashes. */
final class SparseLog {
  private final long size;
  private final NavigableMap<Long, byte[]> entries = new TreeMap<>();

  SparseLog(long size) {
    this.size = size;
  }

  SparseLog put(long index, String entry) {
    entries.put(index, entry.getBytes(UTF_8));
    return this;
  }

  /** Returns the three lines of its checkpoint. */
  String head(String origin) {
    return origin + "\n" + size + "\n" + StrictBase64.encode(hash(0, size)) + "\n";
  }

  List<Certificate.Entry> proven() {
    return entries.keySet().stream()
        .map(index -> new Certificate.Entry(index, entries.get(index), proof(index, 0, size)))
        .toList();
  }

  private List<byte[]> proof(long index, long from, long to) {
    if (to - from == 1) {
      return new ArrayList<>();
    }
    long split = split(from, to);
    List<byte[]> proof = index < split ? proof(index, from, split) : proof(index, split, to);
    proof.add(index < split ? hash(split, to) : hash(from, split));
    return proof;
  }

  private byte[] hash(long from, long to) {
    if (entries.subMap(from, to).isEmpty()) {
      return Primitives.sha256((from + " to " + to).getBytes(UTF_8));
    }
    return to - from == 1
        ? Merkle.leafHash(entries.get(from))
        : Merkle.nodeHash(hash(from, split(from, to)), hash(split(from, to), to));
  }

  private static long split(long from, long to) {
    return from + Long.highestOneBit(to - from - 1);
  }
}
