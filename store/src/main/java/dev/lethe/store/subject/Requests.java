package dev.lethe.store.subject;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The command ids that were seen, as keyed digests, each with the entry that answered it. */
public final class Requests {
  private static final long UNSEEN = -1;
  private static final String INSERT =
      "INSERT INTO lethe.requests (digest, entry) SELECT * FROM unnest(?::UUID[], ?::INT8[])";

  private final Tx tx;
  private final Map<UUID, Long> stored = new HashMap<>();
  private final Map<UUID, Long> answered = new HashMap<>();

  Requests(Tx tx) {
    this.tx = tx;
  }

  /** Reads in one round what later calls will ask for. */
  public void load(Collection<byte[]> digests) throws SQLException {
    List<UUID> missing =
        digests.stream()
            .map(Primitives::uuid)
            .filter(id -> stored.putIfAbsent(id, UNSEEN) == null)
            .toList();
    tx.forAll(
        "SELECT digest, entry FROM lethe.requests WHERE digest = ANY (?::UUID[])",
        row -> stored.put(row.getObject(1, UUID.class), row.getLong(2)),
        missing,
        Column.text(id -> id));
  }

  /** Returns the log index of the entry that answered this id, if one has. */
  public Optional<Long> answer(byte @Nullable [] digest) throws SQLException {
    if (digest == null) {
      return Optional.empty();
    }
    UUID id = Primitives.uuid(digest);
    if (!stored.containsKey(id)) {
      load(List.of(digest));
    }
    return Optional.ofNullable(answered.getOrDefault(id, stored.get(id)))
        .filter(index -> index != UNSEEN);
  }

  void remember(byte @Nullable [] digest, long index) {
    if (digest != null) {
      answered.put(Primitives.uuid(digest), index);
    }
  }

  void flush() throws SQLException {
    // An erasure takes the place of its deferral.
    tx.upsertAll(
        INSERT,
        INSERT + " ON CONFLICT (digest) DO UPDATE SET entry = excluded.entry",
        answer -> Objects.equals(stored.get(answer.getKey()), UNSEEN),
        answered.entrySet().stream().sorted(Map.Entry.comparingByKey()).toList(),
        Column.text(Map.Entry::getKey),
        Column.int8(Map.Entry::getValue));
  }
}
