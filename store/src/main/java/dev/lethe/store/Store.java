package dev.lethe.store;

import dev.lethe.core.seal.Opener;
import dev.lethe.core.subject.Decoder;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.anchor.AnchoredLog;
import dev.lethe.store.db.Database;
import dev.lethe.store.kafka.Cluster;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.objects.ObjectStore;
import dev.lethe.store.vault.Vault;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thread's handles on an installation. Each is opened on first use. */
public final class Store implements AutoCloseable {
  private final Backends backends;
  private final Policy policy;
  private final Database db;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private volatile @Nullable Vault vault;
  private @Nullable Pepper pepper;
  private @Nullable Keyring keyring;
  private @Nullable AnchoredLog log;
  private volatile @Nullable ObjectStore anchors;
  private volatile @Nullable ObjectStore exports;
  private @Nullable Cluster kafka;

  public Store(Backends backends) {
    this.backends = backends;
    this.policy = backends.policy();
    this.db = new Database(backends, backends.dialect());
    closers.push(db::close);
  }

  public Backends backends() {
    return backends;
  }

  public Policy policy() {
    return policy;
  }

  public Database db() {
    return db;
  }

  public Vault vault() {
    if (vault == null) {
      vault = backends.vault();
      closers.push(vault::close);
    }
    return vault;
  }

  /** Returns the pepper. The first call runs a transaction, so make it outside of one. */
  public Pepper pepper() {
    if (pepper == null) {
      pepper = new Pepper(vault().unwrap(Vault.PEPPER, db.get(Head::read).pepper()));
      closers.push(pepper::close);
    }
    return pepper;
  }

  public Keyring keyring() {
    if (keyring == null) {
      keyring = new Keyring(db, vault());
      closers.push(keyring::close);
    }
    return keyring;
  }

  public AnchoredLog log() {
    if (log == null) {
      ObjectStore objects = backends.anchorStore();
      closers.push(objects::close);
      anchors = objects;
      log = new AnchoredLog(objects, policy.origin(), backends.verifierKeys());
    }
    return log;
  }

  public ObjectStore exports() {
    if (exports == null) {
      exports = backends.exportStore();
      closers.push(exports::close);
    }
    return exports;
  }

  public Cluster kafka() {
    if (kafka == null) {
      kafka = new Cluster(backends.kafka(), policy.topics());
      closers.push(kafka::close);
    }
    return kafka;
  }

  /** Returns a decoder that opens sealed records with this keyring's ingest keys. */
  public Decoder decoder() {
    Decoder decoder = new Decoder(pepper(), new Opener(keyring()::ingestKey), policy.bases());
    closers.push(decoder::close);
    return decoder;
  }

  /** Returns the calls that this has made of the vault. Any thread may ask. */
  public long vaultCalls() {
    Vault opened = vault;
    return opened == null ? 0 : opened.calls();
  }

  /** Returns the requests that this has made of the two object stores. Any thread may ask. */
  public long bucketCalls() {
    return Stream.of(anchors, exports)
        .filter(Objects::nonNull)
        .mapToLong(objects -> objects.requests().total())
        .sum();
  }

  /** Has something closed together with these handles. */
  public void closeWith(Runnable closer) {
    closers.push(closer);
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
