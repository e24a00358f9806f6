package dev.lethe.store.subject;

import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The id of a command, as its subject's keyed digest. */
public record RequestId(Ref ref, ByteBuffer digest) {
  public static Optional<RequestId> of(Request.Change change) {
    return of(change.ref(), change.digest());
  }

  /** Returns a command's id if it could have been seen before. Most erasures are a first one. */
  public static Stream<RequestId> toLookUp(Request.Change change, Lifecycle lifecycle) {
    return change instanceof Request.Erase && lifecycle.equals(Lifecycle.NEW)
        ? Stream.empty()
        : of(change).stream();
  }

  static Optional<RequestId> of(Ref ref, byte @Nullable [] digest) {
    return Optional.ofNullable(digest).map(bytes -> new RequestId(ref, ByteBuffer.wrap(bytes)));
  }

  /** Returns all committed ids of these ids' subjects, each with the entry that answered it. */
  public static Map<RequestId, Long> read(Tx tx, Collection<RequestId> ids) throws SQLException {
    Map<RequestId, Long> found = new HashMap<>();
    tx.listAll(
            "SELECT ref, digest, entry FROM lethe.requests WHERE ref = ANY (?::BYTEA[])",
            row ->
                Map.entry(
                    new RequestId(Ref.of(row.getBytes(1)), ByteBuffer.wrap(row.getBytes(2))),
                    row.getLong(3)),
            ids.stream().map(RequestId::ref).distinct().toList(),
            Column.bytes(Ref::bytes))
        .forEach(pair -> found.put(pair.getKey(), pair.getValue()));
    return found;
  }

  static void write(Tx tx, Map<RequestId, Long> answered) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.requests (ref, digest, entry)
        SELECT * FROM unnest(?::BYTEA[], ?::BYTEA[], ?::INT8[]) ON CONFLICT DO NOTHING""",
        answered.entrySet(),
        Column.bytes(pair -> pair.getKey().ref.bytes()),
        Column.bytes(pair -> pair.getKey().bytes()),
        Column.int8(Map.Entry::getValue));
  }

  private byte[] bytes() {
    byte[] bytes = new byte[digest.capacity()];
    digest.get(0, bytes);
    return bytes;
  }
}
