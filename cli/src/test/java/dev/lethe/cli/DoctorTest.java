package dev.lethe.cli;

import static dev.lethe.cli.Call.lethe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lethe.cli.rig.Rig;
import dev.lethe.embedded.KafkaBroker;
import dev.lethe.embedded.Postgres;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Store;
import dev.lethe.store.drill.Sql;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.objects.SeaweedFs;
import dev.lethe.store.vault.FolderVault;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sets installations up with {@code lethe migrate}, breaks them, and asks {@code lethe doctor}. */
class DoctorTest {
  private static final AtomicInteger COUNT = new AtomicInteger();

  @TempDir static Path shared;
  private static Postgres postgres;
  private static KafkaBroker kafka;
  private static Admin admin;

  @TempDir Path dir;
  private final String name = "site" + COUNT.incrementAndGet();
  private final Map<String, String> options = new HashMap<>();
  private String url;

  /** Servers of its own: the roles must not exist at first, and the broker needs ACLs. */
  @BeforeAll
  static void start() throws Exception {
    postgres = Postgres.start(shared.resolve("postgres"), 0, Map.of("fsync", "off"));
    kafka =
        KafkaBroker.start(
            shared.resolve("kafka"),
            0,
            Map.of(
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "allow.everyone.if.no.acl.found", "true"));
    admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()));
    Files.writeString(shared.resolve("password"), "secret-word\n");
    execute(
        postgres.jdbcUrl(),
        "CREATE USER dba CREATEROLE PASSWORD 'secret-word'; CREATE USER flink PASSWORD 'secret-word'");
  }

  @AfterAll
  static void stop() {
    admin.close();
    kafka.close();
    postgres.close();
  }

  @BeforeEach
  void configure() {
    url = postgres.createDatabase(name);
    execute(url, "ALTER DATABASE " + name + " OWNER TO dba");
    lethe("keygen", "--name", "example.com/log", "--out", dir.resolve("signing")).exits(0);
    options.put("lethe.controller", "Example Ltd");
    options.put("lethe.database.url", url);
    options.put("lethe.database.user", "flink");
    options.put("lethe.database.password-file", shared.resolve("password").toString());
    options.put("lethe.kafka.bootstrap.servers", kafka.bootstrapServers());
    options.put("lethe.input.topic-prefix", name);
    options.put("lethe.input.partitions", "1");
    options.put("lethe.vault.type", "folder");
    options.put("lethe.vault.folder", dir.resolve("vault").toString());
    options.put("lethe.log.origin", "example.com/log");
    options.put("lethe.log.location", dir.resolve("log").toString());
    options.put("lethe.log.signing-keys", dir.resolve("signing").toString());
    options.put("lethe.keyring.export-location", dir.resolve("exports").toString());
  }

  @Test
  void aNewInstallation_isSetUpByAnOwnerWhoIsNoSuperuser_asTheDoctorAdvises() {
    Call before = doctor().exits(1);
    finds(before, "schema problem", "are not applied", "lethe migrate");
    finds(before, "topics problem", name + ".keys is missing", "lethe migrate");
    finds(before, "vault skipped", "", "");
    assertThat(lethe("migrate", "--config", config()).exits(2).err()).contains("--database-user");

    assertThat(migrate("--schema-only").exits(0).out()).startsWith("{\"applied\":[\"1\",");
    assertThat(dir.resolve("vault")).doesNotExist();
    execute(url, "REVOKE lethe_job FROM flink");
    finds(doctor(), "schema problem", "may not read", "GRANT lethe_job TO flink");
    execute(url, "GRANT lethe_job TO flink");
    finds(doctor(), "setup problem", "the tables are empty", "lethe migrate");

    assertThat(migrate().exits(0).out()).isEqualTo("{\"applied\":[]}\n");
    assertThat(migrate("--regional-by-row").exits(2).err()).contains("only CockroachDB");

    Call after = doctor().exits(0);
    assertThat(after.column("status")).containsOnly("ok", "warning");
    finds(after, "rights ok", "", "");
    finds(after, "log ok", "", "");
    finds(after, "database warning", "fsync is off", "fsync = on");
    finds(after, "topics warning", "1 replicas on 1 brokers", "min.insync.replicas=2");
    finds(after, "object-lock warning", "is a folder", "Object Lock");
  }

  @Test
  void wrongRights_areNamedWithTheirRemedy_andMigrateCorrectsThoseOfTheRoles() {
    setUp();
    execute(
        url, "GRANT DELETE ON lethe.log TO lethe_job; REVOKE UPDATE ON lethe.head FROM lethe_job");
    Call drifted = doctor().exits(1);
    finds(drifted, "rights problem", "lethe_job has DELETE on TABLE lethe.log", "REVOKE DELETE");
    finds(drifted, "rights problem", "lethe_job lacks UPDATE on TABLE lethe.head", "GRANT UPDATE");
    migrate().exits(0);
    doctor().exits(0);

    execute(url, "GRANT UPDATE ON lethe.bundles TO flink");
    finds(doctor().exits(1), "rights problem", "flink has UPDATE", "FROM flink");
    execute(url, "ALTER TABLE lethe.subjects DISABLE ROW LEVEL SECURITY");
    finds(doctor(), "rights problem", "every row of lethe.subjects", "row-level security");

    options.put("lethe.database.user", "dba");
    finds(doctor(), "rights warning", "can rewrite the log", "lethe_job alone");
    execute(url, "CREATE USER viewer PASSWORD 'secret-word' IN ROLE lethe_reader");
    options.put("lethe.database.user", "viewer");
    finds(doctor(), "rights problem", "cannot run the job", "GRANT lethe_job TO viewer");
    execute(url, "GRANT lethe_job, lethe_agent TO viewer");
    finds(doctor(), "rights problem", "is an agent", "REVOKE lethe_agent FROM viewer");
    execute(url, "UPDATE lethe.migrations SET version = '999' WHERE version = '1'");
    finds(doctor(), "schema problem", "newer than this release", "use the release");
  }

  @Test
  void topicsThatWouldLoseOrRefuseRecords_areNamedWithTheSettingToChange() throws Exception {
    Map<String, String> careless =
        Map.of(
            "retention.ms", "3600000",
            "retention.bytes", "1000000",
            "message.timestamp.type", "LogAppendTime",
            "max.message.bytes", "100000");
    admin
        .createTopics(
            List.of(
                topic(".writes", 1).configs(careless),
                topic(".commands", 1).configs(Map.of("cleanup.policy", "compact")),
                topic(".results", 2),
                topic(".keys", 1)))
        .all()
        .get();
    setUp();

    Call found = doctor().exits(1);
    finds(
        found,
        "topics problem",
        ".writes drops records after 3600000 ms",
        "retention.ms=604800000");
    finds(found, "topics warning", ".writes drops records by size", "retention.bytes=-1");
    finds(found, "topics problem", ".writes replaces timestamps", "type=CreateTime");
    finds(found, "topics warning", ".writes refuses the largest", "max.message.bytes=");
    finds(found, "topics problem", ".commands is compacted", "cleanup.policy=delete");
    finds(found, "topics warning", "may not trim " + name + ".commands", "own-topics");
    finds(found, "topics warning", ".results has more partitions", "one partition");
    finds(found, "topics problem", ".keys can drop the ingest key", "cleanup.policy=compact");

    List<AclBinding> acls = new ArrayList<>();
    for (String suffix : List.of(".writes", ".results")) {
      for (AclOperation operation : List.of(AclOperation.DESCRIBE, AclOperation.DESCRIBE_CONFIGS)) {
        acls.add(
            new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, name + suffix, PatternType.LITERAL),
                new AccessControlEntry("User:*", "*", operation, AclPermissionType.ALLOW)));
      }
    }
    admin.createAcls(acls).all().get();
    options.put("lethe.input.own-topics", "true");
    await()
        .atMost(Rig.PATIENCE)
        .pollInSameThread()
        .untilAsserted(
            () -> {
              Call denied = doctor();
              finds(denied, "topics problem", "may not READ " + name + ".writes", "kafka-acls.sh");
              finds(
                  denied, "topics problem", "may not DELETE " + name + ".writes", "kafka-acls.sh");
              finds(
                  denied, "topics problem", "may not WRITE " + name + ".results", "kafka-acls.sh");
            });
  }

  @Test
  void servicesOutOfReach_areEachReported_andHideNoOtherCheck() throws Exception {
    options.put(
        "lethe.database.password-file",
        Files.writeString(dir.resolve("wrong"), "wrong-word").toString());
    options.put("lethe.log.signing-keys", dir.resolve("nothing").toString());
    options.put("lethe.keyring.export-location", options.get("lethe.log.location") + "/");
    options.put("lethe.kafka.request.timeout.ms", "300");
    Call found;
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      options.put("lethe.kafka.bootstrap.servers", "127.0.0.1:" + silent.getLocalPort());
      found = doctor().exits(1);
    }
    finds(found, "database problem", "password authentication failed", "lethe.database.url");
    finds(found, "kafka problem", "could not reach Kafka", "lethe.kafka.*");
    finds(found, "topics skipped", "", "");
    finds(found, "signing problem", "nothing", "lethe keygen");
    finds(found, "object-lock problem", "exports lie in the log", "a place of its own");
    assertThat(found.out() + found.err()).doesNotContain("wrong-word");
  }

  @Test
  void aLostVaultOrRoot_aWrongKey_andAnOldDatabase_areFound_andMigrateMakesNoNewVault()
      throws Exception {
    setUp();
    try (Store store = new Store(new ConfiguredBackends(options))) {
      Anchorer.catchUp(store);
    }
    Files.move(dir.resolve("vault"), dir.resolve("unmounted"));
    finds(doctor().exits(1), "vault problem", "is missing", "mounted");
    migrate().exits(2);
    assertThat(dir.resolve("vault")).doesNotExist();
    Files.move(dir.resolve("unmounted"), dir.resolve("vault"));

    execute(url, "UPDATE lethe.head SET log_size = 0");
    finds(doctor().exits(1), "log problem", "behind the anchored log", "lethe restore");

    try (FolderVault vault = new FolderVault(dir.resolve("vault"))) {
      String root = vault.roots().get(0);
      Path file = dir.resolve("vault").resolve(root + ".root");
      Files.move(file, file.resolveSibling(root + ".root.dying"));
      finds(doctor(), "vault problem", "is being destroyed", "cancel");
      vault.destroy(root);
      finds(doctor(), "vault problem", "is gone", "mirror");
    }

    Call other = lethe("keygen", "--name", "example.com/log", "--out", dir.resolve("other"));
    options.put(
        "lethe.log.verifier-keys", Files.writeString(dir.resolve("vkey"), other.out()).toString());
    finds(
        doctor(),
        "signing problem",
        "missing from the file",
        "add this line to it: example.com/log+");
    options.put("lethe.log.origin", "example.com/other");
    finds(doctor(), "signing problem", "is named example.com/log", "lethe.log.origin");
  }

  @Test
  @Tag("outside")
  void aBucketWithoutObjectLock_isAProblem_andGovernanceModeAWarning() throws Exception {
    try (SeaweedFs s3 = SeaweedFs.start(dir.resolve("s3"))) {
      options.put("lethe.aws.s3-endpoint", s3.settings("").endpoint().toString());
      options.put("lethe.aws.region", "us-east-1");
      options.put("lethe.aws.lock-retention", "1 d");
      options.put("lethe.log.location", "s3://" + SeaweedFs.BUCKET + "/log");
      options.put("lethe.keyring.export-location", "s3://" + SeaweedFs.BUCKET + "/keyring");
      setUp();
      finds(doctor().exits(0), "object-lock ok", "", "");

      options.put("lethe.aws.lock-mode", "governance");
      finds(doctor().exits(0), "object-lock warning", "governance mode", "compliance");

      s3.client().createBucket(bucket -> bucket.bucket("plain"));
      options.put("lethe.keyring.export-location", "s3://plain/keyring");
      finds(doctor().exits(1), "object-lock problem", "plain does not have Object Lock", "enabled");
    }
  }

  private void setUp() {
    migrate().exits(0);
    execute(url, "GRANT lethe_job TO flink");
  }

  private NewTopic topic(String suffix, int partitions) {
    return new NewTopic(name + suffix, partitions, (short) 1);
  }

  private Call migrate(String... flags) {
    Path password = shared.resolve("password");
    Stream<String> call =
        Stream.of(
            "migrate",
            "--config=" + config(),
            "--database-user=dba",
            "--database-password-file=" + password);
    return lethe(Stream.concat(call, Stream.of(flags)).toArray());
  }

  private Call doctor() {
    return lethe("doctor", "--config", config());
  }

  private Path config() {
    return ConfigFile.write(dir, options);
  }

  private static void finds(Call call, String checkAndStatus, String found, String fix) {
    assertThat(call.lines())
        .anyMatch(
            line ->
                checkAndStatus.equals(
                        line.get("check").asText() + " " + line.get("status").asText())
                    && line.path("found").asText().contains(found)
                    && line.path("fix").asText().contains(fix),
            checkAndStatus + ": " + found);
  }

  private static void execute(String url, String sql) {
    Sql.execute(postgres, url, sql);
  }
}
