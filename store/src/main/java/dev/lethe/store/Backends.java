package dev.lethe.store;

import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.db.Connector;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.objects.ObjectStore;
import dev.lethe.store.vault.Vault;
import java.io.Serializable;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Opens the outside services of one installation. The job sends it to every task. */
public interface Backends extends Connector, Serializable {
  Policy policy();

  /** Returns the dialect to use, or null to ask the server. */
  @Nullable Dialect dialect();

  Vault vault();

  /** Returns the write-once store of the signed log. */
  ObjectStore anchorStore();

  /** Returns the store of keyring exports. */
  ObjectStore exportStore();

  /** Returns the keys that sign checkpoints now. */
  List<Signer> signers();

  /** Returns every key that has signed this log, the present ones included. */
  List<VerifierKey> verifierKeys();

  /** Returns the settings that all Kafka clients share. */
  Properties kafka();

  /** Returns the names of the other stores that an erasure must reach. It connects to none. */
  Set<String> storeNames();

  /** Opens the adapter of one of {@link #storeNames}, which connects when it is used. */
  Adapter adapter(String name);
}
