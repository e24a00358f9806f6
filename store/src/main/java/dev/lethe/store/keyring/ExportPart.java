package dev.lethe.store.keyring;

import dev.lethe.core.IntegrityException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A piece of a keyring export: some replaced inner keys, and all the children that they have.
 *
 * @param nodes parents before their children
 */
record ExportPart(List<Long> nodes, List<KeyRow> children) {
  private static final byte FORMAT = 1;

  byte[] encode() {
    int rowBytes = children.stream().mapToInt(row -> Long.BYTES + row.wrapped().length).sum();
    ByteBuffer out = ByteBuffer.allocate(1 + Integer.BYTES + nodes.size() * Long.BYTES + rowBytes);
    out.put(FORMAT).putInt(nodes.size());
    nodes.forEach(out::putLong);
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
    List<KeyRow> children = new ArrayList<>();
    while (in.hasRemaining()) {
      children.add(KeyRow.parse(in, in.getLong()).orElseThrow());
    }
    return new ExportPart(nodes, children);
  }
}
