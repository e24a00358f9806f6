package dev.lethe.store;

import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.db.Schema;
import dev.lethe.store.keyring.Exports;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.keyring.Tree;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.vault.Vault;
import java.util.List;
import java.util.Optional;

/** Sets an installation up, and checks before each start that its parts belong together. */
public final class Installation {
  /** The name of the wrapped pepper's copy beside the exports: the first object ever written. */
  public static final String PEPPER = "pepper";

  private Installation() {}

  /**
   * Does whatever a first start needs, and is quick on later ones.
   *
   * @throws HaltException if the database is behind the anchored log or differs from it
   */
  public static void prepare(Store store) {
    Schema.migrate(store.db(), store.backends());
    if (store.db().get(Head::find).isEmpty()) {
      if (store.log().latest().isPresent()) {
        throw HaltException.needsRestore("the database is empty, but the anchored log is not");
      }
      createHead(store, Head.LIVE);
    }
    checkCurrent(store);
    plantKeyring(store);
    announce(store);
    createTopics(store);
    publishIngestKey(store);
  }

  /**
   * Refuses a database that is older than the anchored log or the keyring export. In one, erased
   * subjects would look alive.
   */
  public static void checkCurrent(Store store) {
    if (!store.db().get(Schema::exists)) {
      throw new LetheException("this database is not set up; run `lethe migrate`");
    }
    store.db().get(Head::read).requireLive();
    store.log().latest().ifPresent(anchor -> LogTable.checkAgainst(store, anchor));
    long next = RootNames.number(store.db().get(Head::read).root()) + 1;
    // Look at the head again afterwards, since a rotation may finish in between.
    if (Exports.exists(store, next) && RootNames.number(store.db().get(Head::read).root()) < next) {
      throw HaltException.needsRestore("the database is behind the keyring export");
    }
  }

  /** Says whether nothing was ever set up: no key was made, so no vault can have been lost. */
  public static boolean isNew(Store store) {
    return store.db().get(Head::find).isEmpty()
        && store.exports().get(PEPPER).isEmpty()
        && store.log().latest().isEmpty();
  }

  /** Creates the head row, with the installation's pepper or, the first time, a new one. */
  public static void createHead(Store store, String condition) {
    if (store.exports().get(PEPPER).isEmpty()) {
      store.vault().create(Vault.PEPPER);
      try (Secret secret = Secret.generate()) {
        // If two first starts race, both go on with the winner's.
        boolean unused = store.exports().create(PEPPER, store.vault().wrap(Vault.PEPPER, secret));
      }
    }
    byte[] wrapped = store.exports().get(PEPPER).orElseThrow();
    try (Pepper pepper = new Pepper(store.vault().unwrap(Vault.PEPPER, wrapped))) {
      String root = new RootNames(pepper).first();
      store
          .db()
          .runExclusive(
              tx ->
                  tx.update(
                      """
                      INSERT INTO lethe.head (id, pepper, root, next_leaf, fence, log_size, residue,
                                              accounted, signers, condition)
                      VALUES (1, ?, ?, ?, 0, 0, 0, 0, '', ?) ON CONFLICT (id) DO NOTHING""",
                      wrapped,
                      root,
                      Tree.FIRST_LEAF,
                      condition));
    }
  }

  /** Creates the first root, the top key and an ingest key, where they are missing. */
  public static void plantKeyring(Store store) {
    store.keyring().plant();
    if (store.db().get(Keyring::newestIngestKey) == 0) {
      store
          .keyring()
          .change(
              (tx, paths) ->
                  Keyring.newestIngestKey(tx) == 0 ? Keyring.issueIngestKey(tx, paths) : 0L);
    }
  }

  /** Logs the controller once, and the signing keys whenever they change. */
  private static void announce(Store store) {
    Pepper pepper = store.pepper();
    List<VerifierKey> signing =
        store.backends().signers().stream().map(Signer::verifierKey).toList();
    if (!store.backends().verifierKeys().containsAll(signing)) {
      throw new HaltException("a signing key is missing from the file lethe.log.verifier-keys");
    }
    List<String> keys = signing.stream().map(VerifierKey::toString).toList();
    String joined = String.join(" ", keys);
    store
        .db()
        .runExclusive(
            tx -> {
              Head head = Head.read(tx).requireLive();
              if (head.signers().equals(joined)) {
                return;
              }
              Bundle.Builder entries = new Bundle.Builder();
              if (head.logSize() == 0) {
                entries.add(new Entry.Genesis(store.policy().controller(), Entries.now()));
              }
              entries.add(new Entry.Signers(keys, Entries.now()));
              LogTable.append(tx, pepper, entries);
              tx.update("UPDATE lethe.head SET signers = ? WHERE id = 1", joined);
            });
  }

  /** Creates the topics that are missing, and records that Lethe owns them. */
  public static void createTopics(Store store) {
    for (String id : store.kafka().createMissingTopics(store.policy().partitions())) {
      store
          .db()
          .run(
              tx ->
                  tx.update(
                      "INSERT INTO lethe.owned_topics (topic_id) VALUES (?) ON CONFLICT DO NOTHING",
                      id));
    }
  }

  /** Tells producers the newest ingest key. Repeating it is harmless. */
  public static void publishIngestKey(Store store) {
    newestIngestKey(store).ifPresent(store.kafka()::publish);
  }

  /** Returns the public half of the newest ingest key. */
  public static Optional<IngestKey> newestIngestKey(Store store) {
    long id = store.db().get(Keyring::newestIngestKey);
    return store
        .keyring()
        .ingestKey(id)
        .map(
            secret -> {
              try (secret) {
                return IngestKey.of(id, secret);
              }
            });
  }
}
