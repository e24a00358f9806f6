package dev.lethe.store.objects;

import dev.lethe.core.merkle.Tile;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Objects that are written once. Thread-safe.
 *
 * <p>What is protected is a version, not a name: a name can gain newer versions, and on S3 a delete
 * marker can hide them all from a plain read. A name's first version is therefore its true one.
 * Every write is atomic, and durable when it returns.
 *
 * <p>A name is one or more parts joined by slashes; a part has letters, digits and {@code ._=-},
 * and does not start with a dot.
 */
public interface ObjectStore extends AutoCloseable {
  /** Adds a version and returns its id. */
  String put(String name, byte[] bytes);

  /** Returns the id of the name's first version if that is, or now becomes, these bytes. */
  Optional<String> claim(String name, byte[] bytes);

  /** Writes only if the name is unused. True also if its first version has these very bytes. */
  default boolean create(String name, byte[] bytes) {
    return claim(name, bytes).isPresent();
  }

  /**
   * Writes each object that a plain read does not find, at one request apiece. Unlike {@link
   * #claim}, it does not look behind delete markers.
   *
   * @return the objects left unwritten because their name shows other bytes
   */
  List<Tile> createAll(List<Tile> objects);

  /** Makes each name show these bytes, adding a version only where it does not already. */
  default void putAll(List<Tile> objects) {
    createAll(objects).forEach(object -> put(object.path(), object.bytes()));
  }

  /** Writes text that changes often. Its earlier versions need not be kept. */
  void replace(String name, String text);

  /** Returns the oldest version, even behind a delete marker. */
  default Optional<byte[]> get(String name) {
    return versions(name).stream().findFirst().map(id -> get(name, id, Integer.MAX_VALUE));
  }

  /** Returns one version, cut off after {@code maxBytes}. */
  byte[] get(String name, String versionId, int maxBytes);

  /** Returns what a plain read of the name finds, cut off after {@code maxBytes}. */
  Optional<byte[]> current(String name, int maxBytes);

  /** Says whether a plain read of the name finds exactly these bytes. */
  default boolean shows(String name, byte[] bytes) {
    return Arrays.equals(current(name, bytes.length + 1).orElse(null), bytes);
  }

  /** Returns the ids of the name's versions, oldest first. */
  List<String> versions(String name);

  /** Returns the names with this prefix in order, even those behind a delete marker. */
  default List<String> list(String prefix) {
    return list(prefix, "");
  }

  /** Returns only the names that sort after {@code after}, without reading the others. */
  List<String> list(String prefix, String after);

  /** Returns when the lock on the name's first version ends. Nothing, in a store without locks. */
  default Optional<Instant> lockedUntil(String name) {
    return Optional.empty();
  }

  /** What {@link #renewLocks} did: of so many versions, it extended the locks of so many. */
  record Renewal(long versions, long renewed, Instant until) {}

  /**
   * Locks every version for the full retention from today, in the order of their names. It shortens
   * no lock. Returns nothing in a store without locks.
   */
  default Optional<Renewal> renewLocks() {
    return Optional.empty();
  }

  /** Returns the requests made since this store was opened. */
  Requests requests();

  @Override
  void close();
}
