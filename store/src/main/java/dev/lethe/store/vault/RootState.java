package dev.lethe.store.vault;

import java.time.Instant;

/** How far a root is on its way to destruction. */
public sealed interface RootState {
  /** Usable, or able to be made usable, and no destruction is under way. */
  record Live() implements RootState {}

  /** Unusable but perhaps recoverable. Expected to be gone at {@code due}, which is no promise. */
  record Dying(Instant due) implements RootState {}

  /** The vault was reached and confirms that it does not hold the key. */
  record Gone() implements RootState {}
}
