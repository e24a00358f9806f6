package dev.lethe.operators.subject;

import dev.lethe.core.subject.Bars;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import org.jspecify.annotations.Nullable;

/** A subject whom the operator has at hand. */
final class Resident {
  final Ref ref;
  final Lifecycle lifecycle;
  final Bars bars;
  final Tally tally;
  final long loadedAtNanos = System.nanoTime();
  @Nullable SubjectKey key;

  /** Whether some of their requests wait for a fetch, so that later ones must wait too. */
  boolean waiting;

  /** Whether keyed state has anything of them. */
  boolean saved;

  /** Takes the tally from keyed state, if that has one. */
  Resident(Ref ref, Lifecycle lifecycle, Bars bars, @Nullable Tally kept) {
    this.ref = ref;
    this.lifecycle = lifecycle;
    this.bars = bars;
    this.tally = kept == null ? new Tally() : kept;
    this.saved = kept != null;
  }

  /** Says whether a write of theirs can be decided at once. */
  boolean isReady() {
    return !waiting && (key != null || lifecycle.erased());
  }

  void dropKey() {
    if (key != null) {
      key.close();
      key = null;
    }
  }
}
