package dev.lethe.store.probe;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Memory;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.KeyRow;
import dev.lethe.store.objects.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/**
 * A backup of one vector: its ciphertext, and the wrapped keys that lead to it from the root.
 *
 * <p>The sweeper leaves nothing to attack after an erasure, and a key that is merely missing from
 * the database proves little. This is what the holder of an old backup would have. It lies with the
 * keyring's exports, which hold old wrapped keys already, and the same rotation closes it for good.
 *
 * @param path from the top key down to the subject's
 */
record Specimen(List<KeyRow> path, byte[] ciphertext) {
  private static final byte FORMAT = 1;
  private static final UUID NO_DIGEST = new UUID(0, 0);

  /** Encrypts afresh, since the stored row's hash would tie the subject to their write entries. */
  static Specimen of(Tx tx, SubjectKey key, Evidence.Opened exhibit) throws SQLException {
    Memory bare = Memory.ofEmbedding(exhibit.vector());
    // No attempt has the fence 0, so no partial erasure lets this row's key survive.
    MemoryRow row = key.encrypt(NO_DIGEST, 0, 0, 0, 0, bare.encode());
    return new Specimen(KeyRow.pathTo(tx, key.leaf()), row.ciphertext());
  }

  static Specimen read(ObjectStore exports, byte[] sha256) {
    String name = name(sha256);
    ByteBuffer in =
        exports
            .get(name)
            .filter(bytes -> Arrays.equals(Primitives.sha256(bytes), sha256))
            .map(ByteBuffer::wrap)
            .orElseThrow(() -> new IntegrityException(name + " is missing or changed"));
    if (in.get() != FORMAT) {
      throw new IntegrityException(name + " has an unknown format; upgrade Lethe");
    }
    List<KeyRow> path = new ArrayList<>();
    for (int keys = in.get(); keys > 0; keys--) {
      path.add(KeyRow.parse(in, 0).orElseThrow());
    }
    byte[] ciphertext = new byte[in.remaining()];
    in.get(ciphertext);
    return new Specimen(path, ciphertext);
  }

  /** Stores it, and returns the hash that it is found by. */
  byte[] write(ObjectStore exports) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(FORMAT);
    out.write(path.size());
    path.forEach(key -> out.writeBytes(key.wrapped()));
    out.writeBytes(ciphertext);
    byte[] sha256 = Primitives.sha256(out.toByteArray());
    exports.put(name(sha256), out.toByteArray());
    return sha256;
  }

  KeyRow key() {
    return path.get(path.size() - 1);
  }

  MemoryRow row() {
    return new MemoryRow(key().id(), NO_DIGEST, 0, 0, 0, 0, ciphertext);
  }

  private static String name(byte[] sha256) {
    return "specimens/" + HexFormat.of().formatHex(sha256);
  }
}
