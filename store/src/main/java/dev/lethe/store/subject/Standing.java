package dev.lethe.store.subject;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import java.io.IOException;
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

  /** Writes what the command line and the HTTP API report, into an open object. */
  public void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("state", state());
    out.writeNumberField("memories", memories);
  }

  /** As {@link #writeFields}, for the preview of an erasure. */
  public void writePreview(JsonGenerator out) throws IOException {
    out.writeBooleanField("dryRun", true);
    writeFields(out);
    if (memories == 0) {
      out.writeStringField("note", Result.NOTHING_HELD);
    }
  }

  /** Returns {@code erased}, {@code active} or {@code unknown}. */
  public String state() {
    if (erased) {
      return "erased";
    }
    return memories > 0 || erasure != null ? "active" : "unknown";
  }
}
