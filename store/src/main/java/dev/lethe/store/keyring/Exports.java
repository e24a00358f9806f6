package dev.lethe.store.keyring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;

/**
 * The keyring export: for each rotation, the keys that it rewrapped. Applied in order to any older
 * backup, the exports give that backup's surviving keys a path to the present root.
 */
public final class Exports {
  private static final String FORMAT = "lethe-keyring-export/1";
  private static final int NODES_PER_PART = 4096;
  private static final ObjectMapper JSON = new ObjectMapper();

  private Exports() {}

  /**
   * What makes an export count. Parts without one are ignored.
   *
   * @param top the top key, wrapped by {@code root}; in base64, so an audit looks for it that way
   *     too
   * @param parts the SHA-256 of each part, in order
   * @param kept the same for the pieces with what replaced keys have inherited
   */
  public record Manifest(
      String format,
      long rotation,
      String root,
      byte[] top,
      List<String> parts,
      List<String> kept) {
    KeyRow topRow() {
      return new KeyRow(Tree.TOP, null, 0, top);
    }
  }

  private record Signed(Manifest manifest, byte[] tag) {}

  /**
   * An export whose parts are stored, and whose manifest is not.
   *
   * @param logSize how much of the log must be anchored first: a restore must never meet a missing
   *     key without the erasure that explains it
   */
  public record Draft(Manifest manifest, long logSize) {}

  public static boolean exists(Store store, long rotation) {
    return store.exports().get(manifestName(rotation)).isPresent();
  }

  /**
   * Stores the parts of the rotation that made {@code root}, from one snapshot. They wait on disk
   * until that has ended, since the database ends a transaction that waits for a slow bucket.
   */
  public static Draft draft(Store store, String root) {
    try (Spool pieces = new Spool()) {
      Draft draft = store.db().get(tx -> snapshot(tx, root, pieces));
      long rotation = draft.manifest().rotation();
      pieces.forEach((hash, piece) -> store.exports().put(partName(rotation, hash), piece));
      return draft;
    }
  }

  /** Stores a manifest, unless its rotation has one. */
  public static void publish(Store store, Manifest manifest) {
    byte[] bytes = json(new Signed(manifest, tag(store.pepper(), manifest)));
    // Whichever is stored gets read back and checked.
    boolean unused = store.exports().create(manifestName(manifest.rotation()), bytes);
  }

  /** Reads a rotation's export back, and opens every key in it from {@code root} down. */
  public static void verify(Store store, long rotation, String root) {
    Manifest manifest =
        read(store, rotation)
            .orElseThrow(() -> new LetheException("keyring export " + rotation + " is not there"));
    if (!manifest.root().equals(root)) {
      throw HaltException.needsRestore("keyring export " + rotation + " is another database's");
    }
    manifest.kept().forEach(hash -> piece(store, manifest, hash));
    Map<Long, Secret> inner = new HashMap<>();
    inner.put(Tree.TOP, manifest.topRow().unwrap(store.vault(), root));
    try {
      for (String hash : manifest.parts()) {
        List<KeyRow> rows = new ArrayList<>(part(store, manifest, hash).children());
        rows.sort(Comparator.comparingLong(KeyRow::id));
        for (KeyRow row : rows) {
          Secret key = row.unwrap(requireNonNull(inner.get(Tree.parent(row.id()))));
          if (Tree.isLeaf(row.id())) {
            key.close();
          } else {
            inner.put(row.id(), key);
          }
        }
      }
    } finally {
      inner.values().forEach(Secret::close);
    }
  }

  public static Optional<Manifest> read(Store store, long rotation) {
    return store.exports().get(manifestName(rotation)).map(bytes -> parse(store.pepper(), bytes));
  }

  static ExportPart part(Store store, Manifest manifest, String hash) {
    return ExportPart.decode(piece(store, manifest, hash));
  }

  private static Draft snapshot(Tx tx, String root, Spool pieces) throws SQLException {
    Head head = Head.read(tx);
    if (!head.requireLive().root().equals(root)) {
      throw new LetheException("another job has exported root " + root + " and moved on");
    }
    pieces.clear();
    long rotation = RootNames.number(root);
    List<String> parts = new ArrayList<>();
    SortedSet<Long> replaced = Rekeying.nodes(tx, rotation);
    for (List<Long> nodes : Tx.slices(replaced, NODES_PER_PART)) {
      parts.add(pieces.add(ExportPart.read(tx, nodes).encode()));
    }
    List<String> kept = new ArrayList<>();
    Kept.export(tx, Rekeying.changedUnder(tx, replaced), piece -> kept.add(pieces.add(piece)));
    byte[] top = KeyRow.readTop(tx).orElseThrow().wrapped();
    return new Draft(new Manifest(FORMAT, rotation, root, top, parts, kept), head.residue());
  }

  static byte[] piece(Store store, Manifest manifest, String hash) {
    String name = partName(manifest.rotation(), hash);
    return store
        .exports()
        .get(name)
        .filter(bytes -> Spool.hash(bytes).equals(hash))
        .orElseThrow(
            () -> new IntegrityException("keyring export " + name + " is missing or changed"));
  }

  private static Manifest parse(Pepper pepper, byte[] bytes) {
    try {
      Signed signed = JSON.readValue(bytes, Signed.class);
      if (!FORMAT.equals(signed.manifest().format())) {
        throw new IntegrityException("a keyring export has an unknown format; upgrade Lethe");
      }
      if (!MessageDigest.isEqual(signed.tag(), tag(pepper, signed.manifest()))) {
        throw new IntegrityException("a keyring export was changed, or is another installation's");
      }
      return signed.manifest();
    } catch (IOException e) {
      throw new IntegrityException("a keyring export's manifest cannot be read", e);
    }
  }

  private static byte[] tag(Pepper pepper, Manifest m) {
    String top = HexFormat.of().formatHex(m.top());
    String text = String.join("\n", m.format(), Long.toString(m.rotation()), m.root(), top);
    return pepper.authenticate(
        "export",
        String.join("\n", text, String.join(" ", m.parts()), String.join(" ", m.kept()))
            .getBytes(UTF_8));
  }

  private static byte[] json(Signed signed) {
    try {
      return JSON.writeValueAsBytes(signed);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String manifestName(long rotation) {
    return folder(rotation) + "manifest.json";
  }

  private static String partName(long rotation, String hash) {
    return folder(rotation) + hash;
  }

  private static String folder(long rotation) {
    return String.format(Locale.ROOT, "%06d/%03d/", rotation / 1000, rotation % 1000);
  }
}
