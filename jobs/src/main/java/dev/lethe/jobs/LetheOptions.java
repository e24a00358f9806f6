package dev.lethe.jobs;

import dev.lethe.store.db.Dialect;
import dev.lethe.store.objects.S3Store;
import dev.lethe.store.vault.KmsVault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/**
 * Every option, described in Markdown. LetheOptionsTest generates the table in
 * docs/configuration.md from them.
 */
public final class LetheOptions {
  /** Whatever follows this prefix is passed to every Kafka client. */
  public static final String KAFKA_PREFIX = "lethe.kafka.";

  /** Whatever follows this prefix is passed to the JDBC driver. */
  public static final String JDBC_PREFIX = "lethe.database.properties.";

  /** Where the root keys are kept. */
  public enum VaultType {
    FOLDER,
    KMS,
    PKCS11
  }

  public static final ConfigOption<String> CONTROLLER =
      text(
          "controller",
          "who answers for the data. The log's first entry names them, so set it before the first start");
  public static final ConfigOption<List<String>> BASES =
      key("bases")
          .stringType()
          .asList()
          .defaultValues(
              "consent",
              "contract",
              "legal-obligation",
              "vital-interests",
              "public-task",
              "legitimate-interests",
              "gdpr-17",
              "dpdp-12",
              "ccpa",
              "retention",
              "litigation")
          .withDescription(
              "the allowed values of `basis`, besides `unspecified`; each matches `[a-z0-9._:-]{1,64}`");

  public static final ConfigOption<String> TOPIC_PREFIX =
      key("input.topic-prefix")
          .stringType()
          .defaultValue("lethe")
          .withDescription(
              "names the topics `.writes`, `.commands`, `.results` and `.keys`, and the consumer group");
  public static final ConfigOption<Integer> PARTITIONS =
      number("input.partitions", 12, "for input topics that Lethe creates");
  public static final ConfigOption<Boolean> OWN_TOPICS =
      flag("input.own-topics", "lets Lethe trim clear input from topics that it did not create");
  public static final ConfigOption<Boolean> ACCEPT_GAPS =
      flag(
          "input.accept-gaps",
          "goes on, and logs a `gap`, when retention has dropped unread records. They get no result, so a client that still waits for such a write takes it for stored. Otherwise the job stops");
  public static final ConfigOption<Duration> INGEST_GRACE =
      duration(
          "input.key-grace",
          Duration.ofMinutes(3),
          "how long producers get to stop using a retired ingest key. Keep it above their `delivery.timeout.ms`");

  public static final ConfigOption<String> DATABASE_URL =
      text("database.url", "a JDBC URL for PostgreSQL's driver, with any setting but a password");
  public static final ConfigOption<String> DATABASE_USER =
      text("database.user", "the role to log in as");
  public static final ConfigOption<String> DATABASE_PASSWORD_FILE =
      text("database.password-file", "a file that holds its password");
  public static final ConfigOption<String> DATABASE_PASSWORD =
      text(
          "database.password",
          "the password itself. It then travels in the job graph, so prefer the file");
  public static final ConfigOption<Dialect> DIALECT =
      key("database.dialect")
          .enumType(Dialect.class)
          .noDefaultValue()
          .withDescription("`postgresql` or `cockroachdb`. Without it, the server is asked");

  public static final ConfigOption<String> ORIGIN =
      text("log.origin", "the log's name, and its keys'");
  public static final ConfigOption<String> LOG_LOCATION =
      text("log.location", "a folder, or `s3://bucket/prefix` with Object Lock");
  public static final ConfigOption<List<String>> SIGNING_KEYS =
      key("log.signing-keys")
          .stringType()
          .asList()
          .noDefaultValue()
          .withDescription(
              "a list of key files from `lethe keygen`, or `kms:` and a KMS key's id. All of them sign");
  public static final ConfigOption<String> VERIFIER_KEYS =
      text(
          "log.verifier-keys",
          "a file of every verifier key, present and former, one a line. Without it, those of the signing keys");
  public static final ConfigOption<Duration> ANCHOR_INTERVAL =
      duration(
          "log.anchor-interval",
          Duration.ofMinutes(1),
          "how long entries that nobody waits for may stay unsigned");

  public static final ConfigOption<String> EXPORT_LOCATION =
      text("keyring.export-location", "as `lethe.log.location`, and a different place");
  public static final ConfigOption<Duration> ROTATION_INTERVAL =
      duration(
          "keyring.rotation-interval",
          Duration.ofDays(1),
          "the least time between two rotations. One runs only when an erasure or a refused write waits for it");

  public static final ConfigOption<VaultType> VAULT =
      key("vault.type")
          .enumType(VaultType.class)
          .noDefaultValue()
          .withDescription("`folder`, `kms` or `pkcs11`; see [Vaults](vaults.md)");
  public static final ConfigOption<String> VAULT_FOLDER =
      text("vault.folder", "a folder that `lethe migrate` has made, and that every machine mounts");
  public static final ConfigOption<String> KMS_DEPLOYMENT =
      key("vault.kms.deployment")
          .stringType()
          .defaultValue("lethe")
          .withDescription("the prefix of this installation's KMS aliases");
  public static final ConfigOption<Integer> KMS_WAITING_DAYS =
      number(
          "vault.kms.waiting-days",
          KmsVault.Settings.DEFAULT_WAITING_DAYS,
          "KMS's wait before a deletion, 7 to 30");
  public static final ConfigOption<Boolean> KMS_IMPORT =
      flag(
          "vault.kms.import-material",
          "imported roots: `final` in minutes, but AWS does not keep them as durably");
  public static final ConfigOption<String> PKCS11_LIBRARY =
      text("vault.pkcs11.library", "the token's shared library");
  public static final ConfigOption<Long> PKCS11_SLOT =
      key("vault.pkcs11.slot").longType().noDefaultValue().withDescription("the slot's id");
  public static final ConfigOption<String> PKCS11_PIN_FILE =
      text("vault.pkcs11.pin-file", "a file that holds the PIN");

  public static final ConfigOption<String> AWS_REGION =
      text("aws.region", "in place of the SDK's. Credentials come from the SDK's default chain");
  public static final ConfigOption<String> DESTROYER_ROLE =
      text("aws.destroyer-role", "the ARN of a role to assume for destroying roots");
  public static final ConfigOption<String> SIGNER_ROLE =
      text("aws.signer-role", "the ARN of a role to assume for signing checkpoints");
  public static final ConfigOption<String> KMS_ENDPOINT =
      text("aws.kms-endpoint", "a URL in place of AWS's");
  public static final ConfigOption<String> S3_ENDPOINT =
      text("aws.s3-endpoint", "a URL in place of AWS's");
  public static final ConfigOption<String> STS_ENDPOINT =
      text("aws.sts-endpoint", "a URL in place of AWS's, for assuming the two roles");
  public static final ConfigOption<S3Store.LockMode> LOCK_MODE =
      key("aws.lock-mode")
          .enumType(S3Store.LockMode.class)
          .defaultValue(S3Store.LockMode.COMPLIANCE)
          .withDescription("or `governance`");
  public static final ConfigOption<Duration> LOCK_RETENTION =
      key("aws.lock-retention")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "how long each object is locked. Required for S3, since a compliance lock cannot be shortened");

  public static final ConfigOption<String> PROBE_INVERTER =
      key("probe.inverter")
          .stringType()
          .defaultValue("search")
          .withDescription(
              "what [probes](probes.md) invert with. With `none`, no model is ever loaded");
  public static final ConfigOption<String> PROBE_MODEL =
      key("probe.model")
          .stringType()
          .defaultValue("sentence-transformers/all-MiniLM-L6-v2")
          .withDescription(
              "the embedder that made the stored vectors: a name on Hugging Face, or a folder");
  public static final ConfigOption<Integer> PROBE_STEPS =
      number("probe.steps", 150, "the most rounds of search for one vector");
  public static final ConfigOption<Integer> PROBE_BEAM =
      number("probe.beam", 1, "hypotheses carried from round to round");
  public static final ConfigOption<Double> PROBE_SAMPLE_RATE =
      key("probe.sample-rate")
          .doubleType()
          .defaultValue(0.0)
          .withDescription(
              "the share of writes, from 0 to 1, that are probed unasked. Each probe reconstructs someone's words in memory");
  public static final ConfigOption<Duration> PROBE_TIMEOUT =
      duration(
          "probe.timeout",
          Duration.ofMinutes(10),
          "how long a probe may wait and run, the model's download included");
  public static final ConfigOption<Boolean> PROBE_GPU =
      flag(
          "probe.gpu",
          "runs the inversion in a slot of its own, on a TaskManager with the external resource `gpu`. The job does not start without one");

  public static final ConfigOption<String> API_HOST =
      key("api.host")
          .stringType()
          .defaultValue("127.0.0.1")
          .withDescription("the address that the [HTTP server](api.md) listens on");
  public static final ConfigOption<Integer> API_PORT =
      number("api.port", 8080, "its port; 0 takes any free one");
  public static final ConfigOption<String> API_TOKENS =
      text("api.tokens", "the file of hashes that `lethe token` writes. `lethe serve` needs it");
  public static final ConfigOption<Integer> API_RATE =
      number(
          "api.requests-per-second",
          2000,
          "on each server, for each token and for each address without one");
  public static final ConfigOption<Integer> API_CONNECTIONS =
      number("api.connections", 8, "to the database, from each server");
  public static final ConfigOption<MemorySize> API_CACHE =
      key("api.cache-size")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "for decrypted memories, such as `2 gb`. Without it, a quarter of the heap");
  public static final ConfigOption<String> API_MODEL =
      text(
          "api.model",
          "embeds `text` queries: a folder, or a name on Hugging Face. Without it, the default of `lethe embed`");
  public static final ConfigOption<Integer> GUARD_BUDGET =
      number(
          "api.guard.budget", 100, "tool calls in one session of the [guard](agents.md#over-http)");
  public static final ConfigOption<Integer> GUARD_REPEATS =
      number(
          "api.guard.repeats", 3, "how often in a row the same call or cycle of calls may be made");
  public static final ConfigOption<List<String>> GUARD_PATHS =
      key("api.guard.protected-paths")
          .stringType()
          .asList()
          .noDefaultValue()
          .withDescription("a list of the files and folders that no tool may change");
  public static final ConfigOption<String> READER_USER =
      text(
          "api.reader.user",
          "a member of `lethe_reader` for servers to log in as. Without it, `lethe.database.user`");
  public static final ConfigOption<String> READER_PASSWORD =
      text("api.reader.password", "its password");
  public static final ConfigOption<String> READER_PASSWORD_FILE =
      text("api.reader.password-file", "a file that holds its password");
  public static final ConfigOption<String> AUDITOR_USER =
      text(
          "api.auditor.user",
          "a member of `lethe_auditor` and of nothing else, for the [MCP server](mcp.md) to run SQL as");
  public static final ConfigOption<String> AUDITOR_PASSWORD =
      text("api.auditor.password", "its password");
  public static final ConfigOption<String> AUDITOR_PASSWORD_FILE =
      text("api.auditor.password-file", "a file that holds its password");

  private LetheOptions() {}

  /** Returns the key of every option. */
  public static SortedSet<String> keys() {
    return new TreeSet<>(all().stream().map(ConfigOption::key).toList());
  }

  static List<ConfigOption<?>> all() {
    List<ConfigOption<?>> all = new ArrayList<>();
    for (java.lang.reflect.Field field : LetheOptions.class.getFields()) {
      try {
        if (field.get(null) instanceof ConfigOption<?> option) {
          all.add(option);
        }
      } catch (IllegalAccessException e) {
        throw new LinkageError("a public field is not readable", e);
      }
    }
    return all;
  }

  private static ConfigOptions.OptionBuilder key(String name) {
    return ConfigOptions.key("lethe." + name);
  }

  private static ConfigOption<String> text(String name, String means) {
    return key(name).stringType().noDefaultValue().withDescription(means);
  }

  private static ConfigOption<Integer> number(String name, int fallback, String means) {
    return key(name).intType().defaultValue(fallback).withDescription(means);
  }

  private static ConfigOption<Boolean> flag(String name, String means) {
    return key(name).booleanType().defaultValue(false).withDescription(means);
  }

  private static ConfigOption<Duration> duration(String name, Duration fallback, String means) {
    return key(name).durationType().defaultValue(fallback).withDescription(means);
  }
}
