package dev.lethe.store.drill;

import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Topics;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Lane;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.core.seal.Sealer;
import dev.lethe.store.Backends;
import dev.lethe.store.Installation;
import dev.lethe.store.Pause;
import dev.lethe.store.Policy;
import dev.lethe.store.Store;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.Stores;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.db.Role;
import dev.lethe.store.db.Schema;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.objects.FolderStore;
import dev.lethe.store.objects.ObjectStore;
import dev.lethe.store.probe.StandInScorer;
import dev.lethe.store.subject.Memories;
import dev.lethe.store.subject.Standing;
import dev.lethe.store.vault.FolderVault;
import dev.lethe.store.vault.Vault;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One installation with a database, topics and folder of its own, and one partition a topic. */
public final class Site implements Backends, AutoCloseable {
  private static final long serialVersionUID = 1L;
  private static final AtomicInteger NAMES = new AtomicInteger();

  public final Tripwire tripwire = new Tripwire();
  public final Topics topics = new Topics(freshName());
  public final Path folder = Shared.ROOT.resolve(topics.prefix());

  /** These count for handles that are opened afterwards. */
  public Supplier<Vault> vaults = () -> FolderVault.create(folder.resolve("vault"));

  public String bootstrap = Shared.KAFKA.bootstrapServers();
  public Stores stores = new Stores(Map.of());
  public boolean ownsTopics;
  public Role role = Role.OWNER;

  private final LocalSigner signer = LocalSigner.generate("example.com/drill");
  private String database = Shared.DATABASES.create();
  private String migrated;
  private Store store;
  private Steps job;
  private KafkaProducer<byte[], byte[]> producer;
  private long sentMs;

  /** Starts a job with fresh objects, in place of the last one. It has only the job's role. */
  public Steps start() {
    stopJob();
    if (!database.equals(migrated)) {
      try (Database owner = new Database(() -> connect(Role.OWNER), null)) {
        Schema.migrate(owner, () -> connect(Role.OWNER));
      }
      migrated = database;
    }
    job = new Steps(new Store(asJob()));
    job.begin();
    return job;
  }

  /** Returns the test's own handles. */
  public Store store() {
    if (store == null) {
      store = new Store(this);
    }
    return store;
  }

  /** Copies the database, and returns the copy's name. */
  public String backup() {
    return Shared.DATABASES.copy(database);
  }

  /** Stops everything, and puts a copy of a backup in the database's place. */
  public void load(String backup) {
    close();
    database = Shared.DATABASES.copy(backup);
  }

  public void loseDatabase() {
    close();
    database = Shared.DATABASES.create();
  }

  /** Returns the server's write-ahead log, which holds aborted rows too, unless it is remote. */
  public Optional<Path> wal() {
    return Shared.DATABASES.wal();
  }

  public void write(String subject, String text) {
    send(Command.write(subject, Memory.ofText(text)));
  }

  public void erase(String subject) {
    send(Command.erase(subject));
  }

  public RecordMetadata send(Command command) {
    return send(
        command instanceof Command.Write ? Lane.WRITES : Lane.COMMANDS, null, seal(command));
  }

  /** Sends a record. Timestamps rise, and give the order in which {@link Steps} decides. */
  public RecordMetadata send(Lane lane, byte[] key, byte[] value) {
    if (producer == null) {
      producer = new KafkaProducer<>(kafka(), new ByteArraySerializer(), new ByteArraySerializer());
    }
    sentMs = Math.max(sentMs + 1, System.currentTimeMillis());
    return Pause.join(
        producer.send(new ProducerRecord<>(lane.topic(topics), 0, sentMs, key, value)), "send");
  }

  public byte[] seal(Command command) {
    try (Sealer sealer = new Sealer(Installation.newestIngestKey(store()).orElseThrow())) {
      return sealer.seal(command);
    }
  }

  /** Returns a subject's texts, oldest first, or nothing if the subject is erased. */
  public Optional<List<String>> recall(String subject) {
    return Memories.recall(store(), Subject.of(subject))
        .map(versions -> versions.stream().map(v -> v.memory().text()).toList());
  }

  public List<String> texts(String subject) {
    return recall(subject).orElseThrow();
  }

  public Erasures.Status status(String subject) {
    return new Erasures(store()).status(Standing.of(store(), Subject.of(subject)).erasure());
  }

  /** Returns what an outsider learns from an erasure's certificate. */
  public Verdict verdict(long index, String subject) {
    Erasures erasures = new Erasures(store());
    byte[] json = erasures.certificate(erasures.status(index)).toJson();
    return Verifier.verify(Certificate.parse(json), verifierKeys(), subject);
  }

  public Verdict verdict(String subject) {
    return verdict(status(subject).index(), subject);
  }

  /** Returns the anchored log. */
  public TiledLog log() {
    return store().log().read(store().log().latest().orElseThrow());
  }

  public <T extends Entry> List<T> entries(Class<T> type) {
    List<Entry> entries = new ArrayList<>();
    TiledLog log = log();
    log.forEach(0, log.checkpoint().size(), (bytes, index) -> entries.add(Entries.decode(bytes)));
    return entries.stream().filter(type::isInstance).map(type::cast).toList();
  }

  public void update(String sql, Object... arguments) {
    store().db().run(tx -> tx.update(sql, arguments));
  }

  /** Has the coming hour's expiries ring in the next commit, after the records sent up to now. */
  public void ringExpiries() {
    sentMs = Math.max(sentMs + 1, System.currentTimeMillis());
    update("UPDATE lethe.expiries SET due_ms = ? WHERE due_ms < ?", sentMs, sentMs + 3_600_000);
    job.ringUntil(sentMs);
  }

  /** Closes all handles. Later calls open new ones. */
  @Override
  public void close() {
    stopJob();
    if (store != null) {
      store.close();
      store = null;
    }
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
    }
  }

  @Override
  public Policy policy() {
    return new Policy(
        "Example Ltd",
        signer.verifierKey().name(),
        topics,
        1,
        Set.of(Header.UNSPECIFIED),
        Duration.ZERO,
        Duration.ZERO,
        Duration.ZERO,
        ownsTopics,
        false,
        StandInScorer.probing("letters"));
  }

  @Override
  public Connection connect() throws SQLException {
    return tripwire.wrap(Connection.class, connect(role));
  }

  /** Logs in as a user who has only this role. The owner is the server's administrator. */
  public Connection connect(Role as) throws SQLException {
    return Shared.DATABASES.connect(database, as);
  }

  @Override
  public Dialect dialect() {
    return null;
  }

  @Override
  public Vault vault() {
    return tripwire.wrap(Vault.class, vaults.get());
  }

  @Override
  public ObjectStore anchorStore() {
    return tripwire.wrap(ObjectStore.class, new FolderStore(folder.resolve("anchor")));
  }

  @Override
  public ObjectStore exportStore() {
    return tripwire.wrap(ObjectStore.class, new FolderStore(folder.resolve("keyring")));
  }

  @Override
  public List<Signer> signers() {
    return List.of(signer);
  }

  @Override
  public List<VerifierKey> verifierKeys() {
    return List.of(signer.verifierKey());
  }

  @Override
  public Set<String> storeNames() {
    return stores.names();
  }

  @Override
  public Adapter adapter(String name) {
    return stores.open(name);
  }

  @Override
  public Properties kafka() {
    Properties kafka = new Properties();
    kafka.putAll(
        Map.of(
            "bootstrap.servers",
            bootstrap,
            "enable.metrics.push",
            "false",
            "enable.idempotence",
            "false",
            "linger.ms",
            "0",
            "fetch.max.wait.ms",
            "20",
            "retry.backoff.ms",
            "10"));
    return kafka;
  }

  private Backends asJob() {
    return Faults.around(
        Backends.class,
        this,
        (method, arguments, call) ->
            method.equals("connect")
                ? tripwire.wrap(Connection.class, connect(Role.JOB))
                : call.proceed());
  }

  private void stopJob() {
    if (job != null) {
      job.store().close();
      job = null;
    }
  }

  private static String freshName() {
    return "drill" + NAMES.incrementAndGet();
  }
}
