package dev.lethe.store.subject;

import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the database holds about a subject now.
 *
 * @param erasure the log index of their latest erasure, even if they were reopened since
 */
public record Standing(boolean erased, long memories, @Nullable Long erasure) {
  public static Standing of(Store store, Subject subject) {
    Installation.checkCurrent(store);
    Ref ref = store.pepper().identify(subject).ref();
    return store
        .db()
        .get(
            tx -> {
              Tombstone tombstone = Tombstone.read(tx, List.of(ref)).get(ref);
              Lifecycle lifecycle = tombstone == null ? Lifecycle.NEW : tombstone.lifecycle();
              return new Standing(
                  lifecycle.erased(),
                  Memories.count(tx, new Owner(ref, lifecycle.generation())),
                  tombstone == null ? null : tombstone.erasure());
            });
  }

  /** Returns {@code erased}, {@code active} or {@code unknown}. */
  public String state() {
    if (erased) {
      return "erased";
    }
    return memories > 0 || erasure != null ? "active" : "unknown";
  }
}
