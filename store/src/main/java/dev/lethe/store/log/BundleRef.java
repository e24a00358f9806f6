package dev.lethe.store.log;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.entry.Bundle;
import java.util.UUID;

/** A stored bundle, as its writer vouches for it to the committer. */
public record BundleRef(UUID id, int size, byte[] sha256) {
  public static BundleRef of(Bundle bundle) {
    return new BundleRef(bundle.id(), bundle.size(), Primitives.sha256(bundle.entries()));
  }
}
