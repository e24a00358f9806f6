package dev.lethe.operators.subject;

import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import org.jspecify.annotations.Nullable;

/** A subject whom the operator has at hand. */
final class Resident {
  final Ref ref;
  final long loadedAtNanos = System.nanoTime();
  Lifecycle lifecycle;
  Tally tally;
  @Nullable SubjectKey key;

  /** Whether some of their requests wait for a fetch, so that later ones must wait too. */
  boolean waiting;

  Resident(Ref ref, Lifecycle lifecycle, Tally tally) {
    this.ref = ref;
    this.lifecycle = lifecycle;
    this.tally = tally;
  }

  void dropKey() {
    if (key != null) {
      key.close();
      key = null;
    }
  }
}
