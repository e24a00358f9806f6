package dev.lethe.store.keyring;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import dev.lethe.store.db.Tx;
import dev.lethe.store.vault.Vault;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Remembers the unwrapped top key for a while, so that the vault is rarely called. */
final class TopKey implements AutoCloseable {
  private static final Duration EXPIRY = Duration.ofMinutes(5);

  private final Vault vault;
  private byte[] wrapped = new byte[0];
  private @Nullable Secret key;

  TopKey(Vault vault) {
    this.vault = vault;
  }

  /** Returns a handle of the caller's own on the top key that the transaction sees. */
  Secret open(Tx tx, String root) throws SQLException {
    KeyRow stored =
        KeyRow.readTop(tx).orElseThrow(() -> new IntegrityException("the keyring has no top key"));
    return copyIfHeld(stored).orElseGet(() -> hold(stored, stored.unwrap(vault, root)));
  }

  @Override
  public synchronized void close() {
    if (key != null) {
      key.close();
      key = null;
    }
  }

  private synchronized Optional<Secret> copyIfHeld(KeyRow stored) {
    return key != null && Arrays.equals(stored.wrapped(), wrapped)
        ? Optional.of(key.copy())
        : Optional.empty();
  }

  private synchronized Secret hold(KeyRow stored, Secret fresh) {
    close();
    key = fresh;
    wrapped = stored.wrapped();
    // By a timer, since an idle holder would otherwise keep a key whose root is long destroyed.
    CompletableFuture.delayedExecutor(EXPIRY.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> expire(fresh));
    return fresh.copy();
  }

  @SuppressWarnings("ReferenceEquality") // It is the handle that expires.
  private synchronized void expire(Secret held) {
    if (key == held) {
      close();
    }
  }
}
