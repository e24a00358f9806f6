package dev.lethe.store.adapter;

import java.util.Optional;
import java.util.UUID;

/** Reads ids for stores that keep them as UUIDs. */
public final class Uuids {
  private Uuids() {}

  /** Returns nothing for an id that is not a UUID written in full. */
  public static Optional<UUID> parse(String id) {
    try {
      return Optional.of(UUID.fromString(id)).filter(uuid -> uuid.toString().equalsIgnoreCase(id));
    } catch (IllegalArgumentException notOne) {
      return Optional.empty();
    }
  }
}
