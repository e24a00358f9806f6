package dev.lethe.chaos.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.chaos.proxy.DatabaseProxy;
import dev.lethe.chaos.proxy.HttpProxy;
import dev.lethe.chaos.proxy.HttpProxy.Throttle;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.embedded.Loopback;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Backends;
import dev.lethe.store.objects.SeaweedFs;
import dev.lethe.store.vault.FakeKms;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;

/** One installation, on servers of its own. The job reaches each service through a proxy. */
public final class Rig implements AutoCloseable {
  public static final int PARTITIONS = 2;

  private static final String ORIGIN = "chaos.lethe.test/log";
  private static final Pattern CHECKPOINT =
      Pattern.compile(
          Pattern.quote(ORIGIN)
              + "\n\\d+\n\\S{44}\n\n[^\n]{4}"
              + Pattern.quote(ORIGIN)
              + " \\S+\n");

  private final Path dir;
  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
  private final Set<String> checkpoints = ConcurrentHashMap.newKeySet();
  private final Map<String, String> options = new HashMap<>();
  private Child broker;
  private Databases databases;
  private DatabaseProxy jobToDatabase;
  private DatabaseProxy suiteToDatabase;
  private HttpProxy bucket;
  private HttpProxy vault;
  private Disk checkpointDisk;
  private WallClock clock;
  private FlinkCluster flink;
  private Backends backends;

  public Rig(Path dir) {
    this.dir = dir;
  }

  /**
   * Starts everything but the job.
   *
   * @param cockroach the binary to use in place of PostgreSQL
   */
  public void start(long seed, Path jobJar, Optional<Path> cockroach) throws Exception {
    Map<String, String> direct = new HashMap<>();
    startBroker();
    CompletableFuture<SeaweedFs> s3 = CompletableFuture.supplyAsync(this::startBucket);
    startDatabases(seed, cockroach);
    startVault(seed, direct);
    bucket = own(new HttpProxy(Throttle.S3, seed, this::witness));
    options.put("lethe.aws.s3-endpoint", bucket.endpoint());
    configure();
    checkpointDisk = own(new Disk(dir.resolve("checkpoints")));
    clock = new WallClock(dir.resolve("clock"));
    flink =
        own(
            new FlinkCluster(
                dir.resolve("flink"), checkpointDisk.dir(), jobJar, options, clock.environment()));
    flink.mend();

    URI endpoint = s3.get().settings("").endpoint();
    bucket.redirect(endpoint.getPort());
    direct.put("lethe.aws.s3-endpoint", endpoint.toString());
    direct.put("lethe.database.url", url(suiteToDatabase));
    options.forEach(direct::putIfAbsent);
    backends = new ConfiguredBackends(direct);
  }

  /** Returns the way to the services that no proxy spoils. */
  public Backends backends() {
    return backends;
  }

  /** Returns every signed checkpoint that the job sent towards the bucket, stored or not. */
  public Set<String> checkpoints() {
    return Set.copyOf(checkpoints);
  }

  /** Returns the files of the databases, the bucket and Flink: its state and its logs. */
  public List<Path> files() {
    return Stream.of("databases", "bucket", "checkpoints", "flink").map(dir::resolve).toList();
  }

  /** Returns the folder that has a folder for each Kafka partition. */
  public Path kafkaFiles() {
    return dir.resolve("kafka/data");
  }

  /** Sends everyone to the database server that is in charge now. */
  public void followDatabase() {
    jobToDatabase.redirect(databases.port());
    suiteToDatabase.redirect(databases.port());
  }

  public Child broker() {
    return broker;
  }

  public Databases databases() {
    return databases;
  }

  public DatabaseProxy database() {
    return jobToDatabase;
  }

  public HttpProxy bucket() {
    return bucket;
  }

  public HttpProxy vault() {
    return vault;
  }

  public Disk checkpointDisk() {
    return checkpointDisk;
  }

  public WallClock clock() {
    return clock;
  }

  public FlinkCluster flink() {
    return flink;
  }

  /** Ends every process that it started. Any thread may call it, at any time. */
  @Override
  public synchronized void close() {
    while (!started.isEmpty()) {
      IOUtils.closeQuietly(started.pop());
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    started.push(part);
    return part;
  }

  private void startBroker() throws IOException {
    String port = Integer.toString(Loopback.freePort(0));
    List<String> command =
        Child.java(
            System.getProperty("java.class.path"),
            BrokerMain.class.getName(),
            dir.resolve("kafka").toString(),
            port);
    broker = own(new Child(dir.resolve("kafka.log"), command, Map.of()));
    options.put("lethe.kafka.bootstrap.servers", Loopback.HOST + ":" + port);
  }

  private SeaweedFs startBucket() {
    try {
      return own(SeaweedFs.start(dir.resolve("bucket")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void startDatabases(long seed, Optional<Path> cockroach) throws Exception {
    Path home = dir.resolve("databases");
    databases =
        own(
            cockroach.isPresent()
                ? new Cockroach(cockroach.get(), home)
                : new ReplicatedPostgres(
                    own(new Disk(home.resolve("a"))), own(new Disk(home.resolve("b")))));
    databases.mend();
    jobToDatabase = own(new DatabaseProxy(seed));
    suiteToDatabase = own(new DatabaseProxy(seed));
    followDatabase();
    options.put("lethe.database.url", url(jobToDatabase));
    options.put("lethe.database.user", databases.user());
    options.put("lethe.database.password", databases.password());
  }

  private void startVault(long seed, Map<String, String> direct) throws IOException {
    FakeKms kms = own(new FakeKms());
    KmsCalendar calendar = own(new KmsCalendar(kms));
    vault = own(new HttpProxy(Throttle.KMS, seed, request -> calendar.noteRequest()));
    HttpProxy suiteToVault =
        own(new HttpProxy(Throttle.KMS, seed, request -> calendar.noteRequest()));
    Stream.of(vault, suiteToVault).forEach(proxy -> proxy.redirect(kms.endpoint().getPort()));
    options.put("lethe.aws.kms-endpoint", vault.endpoint());
    direct.put("lethe.aws.kms-endpoint", suiteToVault.endpoint());
  }

  private void configure() throws IOException {
    Path key = dir.resolve("signing.key");
    Files.writeString(key, LocalSigner.generate(ORIGIN).exposeSecret());
    options.put("lethe.controller", "The fault suite");
    options.put("lethe.input.partitions", Integer.toString(PARTITIONS));
    options.put("lethe.input.own-topics", "true");
    options.put("lethe.input.key-grace", "700 ms");
    options.put("lethe.log.origin", ORIGIN);
    options.put("lethe.log.signing-keys", key.toString());
    options.put("lethe.log.location", "s3://" + SeaweedFs.BUCKET + "/log");
    options.put("lethe.log.anchor-interval", "1 s");
    options.put("lethe.keyring.export-location", "s3://" + SeaweedFs.BUCKET + "/keyring");
    options.put("lethe.keyring.rotation-interval", "1 s");
    options.put("lethe.vault.type", "kms");
    options.put("lethe.aws.region", FakeKms.REGION);
    options.put("lethe.aws.lock-retention", "1 d");
  }

  private String url(DatabaseProxy proxy) {
    return "jdbc:postgresql://%s:%d/%s?sslmode=disable&gssEncMode=disable"
        .formatted(Loopback.HOST, proxy.port(), databases.name());
  }

  private void witness(String request) {
    CHECKPOINT
        .matcher(request)
        .results()
        .forEach(found -> checkpoints.add(new String(found.group().getBytes(ISO_8859_1), UTF_8)));
  }
}
