package dev.lethe.store.keyring;

import dev.lethe.core.crypto.Secret;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.vault.RootGoneException;
import dev.lethe.store.vault.RootState;
import java.sql.SQLException;
import java.util.Optional;

/**
 * What happened when a root was put to use in the vault.
 *
 * @param onOldCopy whether it was asked to open a real top key from an export. The first root has
 *     none, and is asked to wrap a new key instead
 * @param state what the vault says of it besides
 */
public record RootTrial(String root, boolean works, boolean onOldCopy, RootState state) {
  /** Tries a root. A vault that cannot answer throws, and so never passes for a destroyed root. */
  public static RootTrial of(Store store, String root) {
    Optional<Exports.Manifest> export =
        Exports.read(store, RootNames.number(root))
            .filter(manifest -> manifest.root().equals(root));
    boolean works = true;
    try (Secret fresh = Secret.generate()) {
      if (export.isPresent()) {
        export.get().topRow().unwrap(store.vault(), root).close();
      } else {
        store.vault().wrap(root, fresh);
      }
    } catch (RootGoneException e) {
      works = false;
    }
    return new RootTrial(root, works, export.isPresent(), store.vault().state(root));
  }

  /** Returns the last root under which the keys of an erasure that is not final lay. */
  public static String rootOver(Tx tx, long erasure) throws SQLException {
    return tx.first(
            "SELECT old_root FROM lethe.rotations WHERE covers > ? ORDER BY number LIMIT 1",
            row -> row.getString(1),
            erasure)
        .orElse(Head.read(tx).root());
  }

  public boolean isDestroyed() {
    return !works && state instanceof RootState.Gone;
  }
}
