package dev.lethe.store.keyring;

import dev.lethe.core.IntegrityException;
import dev.lethe.store.db.Tx;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A piece of a keyring export: some replaced inner keys, and all the children that they have.
 *
 * @param nodes parents before their children
 * @param heirs the children that replaced another key. A backup may have had others do so, in a
 *     history that a restore has abandoned
 */
record ExportPart(List<Long> nodes, List<Long> heirs, List<KeyRow> children) {
  private static final byte FORMAT = 1;

  static ExportPart read(Tx tx, List<Long> nodes) throws SQLException {
    List<KeyRow> children = KeyRow.childrenOf(tx, nodes);
    List<Long> leaves = children.stream().map(KeyRow::id).filter(Tree::isLeaf).toList();
    return new ExportPart(nodes, List.copyOf(Kept.wills(tx, leaves).keySet()), children);
  }

  byte[] encode() {
    int rowBytes = children.stream().mapToInt(row -> Long.BYTES + row.wrapped().length).sum();
    ByteBuffer out =
        ByteBuffer.allocate(
            1 + 2 * Integer.BYTES + (nodes.size() + heirs.size()) * Long.BYTES + rowBytes);
    out.put(FORMAT).putInt(nodes.size());
    nodes.forEach(out::putLong);
    out.putInt(heirs.size());
    heirs.forEach(out::putLong);
    children.forEach(row -> out.putLong(row.fence()).put(row.wrapped()));
    return out.array();
  }

  /** Reads bytes whose hash a manifest has vouched for. */
  static ExportPart decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (in.get() != FORMAT) {
      throw new IntegrityException("a keyring export has format " + bytes[0] + "; upgrade Lethe");
    }
    List<Long> nodes = Stream.generate(in::getLong).limit(in.getInt()).toList();
    List<Long> heirs = Stream.generate(in::getLong).limit(in.getInt()).toList();
    List<KeyRow> children = new ArrayList<>();
    while (in.hasRemaining()) {
      children.add(KeyRow.parse(in, in.getLong()).orElseThrow());
    }
    return new ExportPart(nodes, heirs, children);
  }
}
