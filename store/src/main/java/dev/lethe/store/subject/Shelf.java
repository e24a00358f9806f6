package dev.lethe.store.subject;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.SubjectKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The present version of each memory under one key, filed by purpose and by expiry. A row is opened
 * once, however many erasures ask about it.
 */
final class Shelf {
  private final SubjectKey key;
  private final Pepper pepper;
  private final Map<UUID, MemoryRow> present = new HashMap<>();

  // These keep versions that are no longer present, until they are next asked for.
  private final Map<UUID, List<MemoryRow>> byPurpose = new HashMap<>();
  private final NavigableMap<Long, List<MemoryRow>> byExpiry = new TreeMap<>();
  private final List<MemoryRow> unreadable = new ArrayList<>();

  Shelf(SubjectKey key, Pepper pepper) {
    this.key = key;
    this.pepper = pepper;
  }

  void put(MemoryRow row) {
    MemoryRow label = row.withoutCiphertext();
    present.merge(row.digest(), label, Rows::later);
    key.read(row)
        .ifPresentOrElse(
            memory -> {
              String purpose = memory.purpose();
              file(byPurpose, purpose == null ? null : pepper.purposeTag(purpose), label);
              file(byExpiry, memory.expiresMs(), label);
            },
            () -> unreadable.add(label));
  }

  boolean isEmpty() {
    return present.isEmpty();
  }

  void remove(UUID digest) {
    present.remove(digest);
  }

  /** Takes off the memories with one of these purposes' tags, and returns their digests. */
  List<UUID> takePurposes(List<UUID> tags) {
    return take(tags.stream().map(byPurpose::remove).filter(Objects::nonNull).toList());
  }

  /** Takes off the memories that had expired by a time, and returns their digests. */
  List<UUID> takeExpired(long dueMs) {
    Map<Long, List<MemoryRow>> due = byExpiry.headMap(dueMs, true);
    List<UUID> taken = take(due.values());
    due.clear();
    return taken;
  }

  /** A row that was tampered with may be one of them, and can be put back as it was. */
  private List<UUID> take(Collection<List<MemoryRow>> files) {
    List<UUID> taken = new ArrayList<>();
    for (MemoryRow label :
        Stream.concat(files.stream().flatMap(List::stream), unreadable.stream()).toList()) {
      if (present.remove(label.digest(), label)) {
        taken.add(label.digest());
      }
    }
    unreadable.clear();
    return taken;
  }

  private static <K> void file(Map<K, List<MemoryRow>> index, @Nullable K under, MemoryRow label) {
    if (under != null) {
      index.computeIfAbsent(under, unused -> new ArrayList<>(1)).add(label);
    }
  }
}
