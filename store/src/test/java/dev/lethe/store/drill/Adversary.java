package dev.lethe.store.drill;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.seal.Opener;
import dev.lethe.core.seal.SealedRecord;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import dev.lethe.store.vault.RootGoneException;
import dev.lethe.store.vault.Vault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The adversary of promise 1: keeps all it is shown, then opens what the surviving roots reach.
 *
 * <p>It shares no code with the keyring or the audit. It reads the key format itself, and tries
 * each inner key on every wrapped key, wherever in the tree that claims to be.
 */
public final class Adversary {
  public static final List<String> TABLES = List.of("keyring", "memories", "kept", "notes");

  private static final String KEY_MAGIC = "\u0089LK\u0001";
  private static final Pattern EXPORTED_TOP = Pattern.compile("\"top\":\"([A-Za-z0-9+/=]+)\"");
  private static final long FIRST_LEAF = 1L << 32;

  private record Wrapped(long id, Owner owner, ByteBuffer header, ByteBuffer body) {}

  private record Leaf(long id, Owner owner, byte[] key) {}

  private record Sealed(long leaf, ByteBuffer bytes) {}

  /** The texts that opened, from rows and from sealed records, and the notes as JSON. */
  public record Loot(Set<String> rows, Set<String> sealed, Set<String> notes) {}

  private final Set<Wrapped> keys = new HashSet<>();
  private final Set<ByteBuffer> sealed = new HashSet<>();
  private final Set<Sealed> kept = new HashSet<>();
  private final Set<Sealed> notes = new HashSet<>();
  private final Map<ByteBuffer, MemoryRow> rows = new HashMap<>();

  /** Returns the contents of each file below a folder in turn. Files may come and go meanwhile. */
  public static void eachFile(Path folder, BiConsumer<Path, byte[]> visitor) {
    try {
      Files.walkFileTree(
          folder,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
                throws IOException {
              try {
                if (attributes.isRegularFile()) {
                  visitor.accept(file, Files.readAllBytes(file));
                }
                return FileVisitResult.CONTINUE;
              } catch (IOException e) {
                return visitFileFailed(file, e);
              }
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
              if (e instanceof NoSuchFileException && !file.equals(folder)) {
                return FileVisitResult.CONTINUE;
              }
              throw e;
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void takeFiles(Path folder) {
    eachFile(folder, (file, bytes) -> take(bytes));
  }

  /** Takes the {@link #TABLES} of a schema, unpublished rows too. */
  public void takeTables(Database db, String schema) {
    db.run(tx -> takeTables(tx, schema));
  }

  /** As above, with what a transaction has written and may never commit. */
  public void takeTables(Tx tx, String schema) throws SQLException {
    for (var table : Map.of("kept", kept, "notes", notes).entrySet()) {
      tx.forEach(
          "SELECT leaf, sealed FROM " + schema + "." + table.getKey(),
          r -> table.getValue().add(new Sealed(r.getLong(1), ByteBuffer.wrap(r.getBytes(2)))));
    }
    tx.forEach("SELECT wrapped FROM " + schema + ".keyring", row -> take(row.getBytes(1)));
    tx.forEach(
        "SELECT leaf, digest, fence, batch, serial, time_ms, ciphertext FROM "
            + schema
            + ".memories",
        r ->
            rows.put(
                ByteBuffer.wrap(r.getBytes(7)),
                new MemoryRow(
                    r.getLong(1),
                    r.getObject(2, UUID.class),
                    r.getLong(3),
                    r.getLong(4),
                    r.getLong(5),
                    r.getLong(6),
                    r.getBytes(7))));
  }

  /** Keeps the wrapped keys and sealed records in any bytes. */
  public void take(byte[] bytes) {
    String text = new String(bytes, ISO_8859_1);
    for (int at = text.indexOf(KEY_MAGIC); at >= 0; at = text.indexOf(KEY_MAGIC, at + 1)) {
      takeKey(bytes, at);
    }
    for (int at = SealedRecord.find(bytes, 0, bytes.length);
        at >= 0;
        at = SealedRecord.find(bytes, at + 1, bytes.length)) {
      sealed.add(slice(bytes, at, SealedRecord.length(bytes, at)));
    }
    if (text.startsWith("{")) {
      EXPORTED_TOP
          .matcher(text)
          .results()
          .forEach(top -> take(Base64.getDecoder().decode(top.group(1))));
    }
  }

  /** Computes every key that the vault's present roots lead to, and opens what they fit. */
  public Loot attack(Vault vault) {
    List<Leaf> leaves = unwrapAll(vault);
    Set<String> fromRows = new TreeSet<>();
    Set<String> fromNotes = new TreeSet<>();
    for (Leaf leaf : leaves) {
      List<byte[]> parts = under(leaf, kept);
      List<byte[]> wills = new ArrayList<>(parts);
      wills.add(null);
      for (byte[] will : wills) {
        try (SubjectKey key =
            attempt(
                    () ->
                        new SubjectKey(
                            leaf.owner(), leaf.id(), Secret.of(leaf.key().clone()), will))
                .orElse(null)) {
          if (key != null) {
            openRows(key, fromRows);
            parts.forEach(part -> attempt(() -> inherit(key, part)));
            openRows(key, fromRows);
            under(leaf, notes)
                .forEach(
                    note ->
                        attempt(() -> new String(key.open("note", note), UTF_8))
                            .ifPresent(fromNotes::add));
          }
        }
      }
    }
    Set<String> fromSealed = new TreeSet<>();
    try (Opener opener =
        new Opener(
            id ->
                leaves.stream()
                    .filter(leaf -> leaf.owner().equals(new Owner(Ref.NOBODY, id)))
                    .findFirst()
                    .map(leaf -> Secret.of(leaf.key().clone())))) {
      for (ByteBuffer record : sealed) {
        if (attempt(() -> opener.open(bytes(record))).orElse(null) instanceof Command.Write write) {
          fromSealed.add(write.memory().text());
        }
      }
    }
    return new Loot(fromRows, fromSealed, fromNotes);
  }

  private void openRows(SubjectKey key, Set<String> texts) {
    rows.values().stream()
        .filter(row -> row.leaf() == key.leaf())
        .flatMap(row -> attempt(() -> key.decrypt(row)).stream())
        .forEach(clear -> texts.add(Memory.decode(clear).text()));
  }

  private static SubjectKey inherit(SubjectKey key, byte[] part) {
    key.inherit(part);
    return key;
  }

  private static List<byte[]> under(Leaf leaf, Set<Sealed> all) {
    return all.stream().filter(s -> s.leaf() == leaf.id()).map(s -> bytes(s.bytes())).toList();
  }

  private List<Leaf> unwrapAll(Vault vault) {
    Deque<byte[]> untried = new ArrayDeque<>();
    Set<ByteBuffer> known = new HashSet<>();
    for (String root : vault.roots()) {
      keys.stream()
          .filter(key -> key.id() == 1)
          .forEach(
              top ->
                  attempt(() -> vault.unwrap(root, bytes(top.body())).exposeSecret())
                      .ifPresent(untried::add));
    }
    List<Leaf> leaves = new ArrayList<>();
    try {
      Cipher aes = Cipher.getInstance("AES/GCM/NoPadding");
      for (byte[] parent; (parent = untried.poll()) != null; ) {
        for (Wrapped child : keys) {
          byte[] key = open(aes, parent, child);
          if (key == null || !known.add(ByteBuffer.wrap(key))) {
            continue;
          }
          if (child.owner() != null) {
            leaves.add(new Leaf(child.id(), child.owner(), key));
          } else {
            untried.add(key);
          }
        }
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return leaves;
  }

  private static byte[] open(Cipher aes, byte[] parent, Wrapped child)
      throws GeneralSecurityException {
    byte[] body = bytes(child.body());
    if (body.length != 12 + 32 + 16) {
      return null;
    }
    aes.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(parent, "AES"),
        new GCMParameterSpec(128, body, 0, 12));
    aes.updateAAD(bytes(child.header()));
    try {
      return aes.doFinal(body, 12, body.length - 12);
    } catch (AEADBadTagException wrongKey) {
      return null;
    }
  }

  /** Magic (4), place (8), for a leaf its ref (32) and generation (8), length (2), body. */
  private void takeKey(byte[] bytes, int at) {
    ByteBuffer in = slice(bytes, at, 54);
    long id = in.getLong(4);
    boolean leaf = id >= FIRST_LEAF;
    int header = leaf ? 52 : 12;
    Owner owner = leaf ? new Owner(Ref.of(bytes(slice(bytes, at + 12, 32))), in.getLong(44)) : null;
    keys.add(
        new Wrapped(
            id,
            owner,
            slice(bytes, at, header),
            slice(bytes, at + header + 2, Short.toUnsignedInt(in.getShort(header)))));
  }

  /** Pads with zeroes what a file's end has cut off. */
  private static ByteBuffer slice(byte[] bytes, int at, int length) {
    int from = Math.min(at, bytes.length);
    return ByteBuffer.wrap(Arrays.copyOfRange(bytes, from, from + length));
  }

  private static byte[] bytes(ByteBuffer buffer) {
    byte[] copy = new byte[buffer.capacity()];
    buffer.get(0, copy);
    return copy;
  }

  private static <T> Optional<T> attempt(Supplier<T> open) {
    try {
      return Optional.of(open.get());
    } catch (IntegrityException | RootGoneException | Rejection closed) {
      return Optional.empty();
    }
  }
}
