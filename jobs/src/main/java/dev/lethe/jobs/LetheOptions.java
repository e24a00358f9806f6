package dev.lethe.jobs;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.lethe.store.db.Dialect;
import dev.lethe.store.objects.S3Store;
import dev.lethe.store.vault.KmsVault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.flink.configuration.ConfigOption;

/** Every option. docs/configuration.md describes them, and a test keeps the two in step. */
public final class LetheOptions {
  /** Whatever follows this prefix is passed to every Kafka client. */
  public static final String KAFKA_PREFIX = "lethe.kafka.";

  /** Where the root keys are kept. */
  public enum VaultType {
    FOLDER,
    KMS,
    PKCS11
  }

  public static final ConfigOption<String> CONTROLLER = text("controller");
  public static final ConfigOption<List<String>> BASES =
      key("lethe.bases")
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
              "litigation");

  public static final ConfigOption<String> TOPIC_PREFIX =
      key("lethe.input.topic-prefix").stringType().defaultValue("lethe");
  public static final ConfigOption<Integer> PARTITIONS =
      key("lethe.input.partitions").intType().defaultValue(12);
  public static final ConfigOption<Boolean> OWN_TOPICS = flag("input.own-topics");
  public static final ConfigOption<Boolean> ACCEPT_GAPS = flag("input.accept-gaps");
  public static final ConfigOption<Duration> INGEST_GRACE =
      duration("input.key-grace", Duration.ofMinutes(3));

  public static final ConfigOption<String> DATABASE_URL = text("database.url");
  public static final ConfigOption<String> DATABASE_USER = text("database.user");
  public static final ConfigOption<String> DATABASE_PASSWORD = text("database.password");
  public static final ConfigOption<String> DATABASE_PASSWORD_FILE = text("database.password-file");
  public static final ConfigOption<Dialect> DIALECT =
      key("lethe.database.dialect").enumType(Dialect.class).noDefaultValue();

  public static final ConfigOption<String> ORIGIN = text("log.origin");
  public static final ConfigOption<String> LOG_LOCATION = text("log.location");
  public static final ConfigOption<List<String>> SIGNING_KEYS =
      key("lethe.log.signing-keys").stringType().asList().noDefaultValue();
  public static final ConfigOption<String> VERIFIER_KEYS = text("log.verifier-keys");
  public static final ConfigOption<Duration> ANCHOR_INTERVAL =
      duration("log.anchor-interval", Duration.ofMinutes(1));

  public static final ConfigOption<String> EXPORT_LOCATION = text("keyring.export-location");
  public static final ConfigOption<Duration> ROTATION_INTERVAL =
      duration("keyring.rotation-interval", Duration.ofDays(1));

  public static final ConfigOption<VaultType> VAULT =
      key("lethe.vault.type").enumType(VaultType.class).noDefaultValue();
  public static final ConfigOption<String> VAULT_FOLDER = text("vault.folder");
  public static final ConfigOption<String> KMS_DEPLOYMENT =
      key("lethe.vault.kms.deployment").stringType().defaultValue("lethe");
  public static final ConfigOption<Integer> KMS_WAITING_DAYS =
      key("lethe.vault.kms.waiting-days")
          .intType()
          .defaultValue(KmsVault.Settings.DEFAULT_WAITING_DAYS);
  public static final ConfigOption<Boolean> KMS_IMPORT = flag("vault.kms.import-material");
  public static final ConfigOption<String> PKCS11_LIBRARY = text("vault.pkcs11.library");
  public static final ConfigOption<Long> PKCS11_SLOT =
      key("lethe.vault.pkcs11.slot").longType().noDefaultValue();
  public static final ConfigOption<String> PKCS11_PIN_FILE = text("vault.pkcs11.pin-file");

  public static final ConfigOption<String> AWS_REGION = text("aws.region");
  public static final ConfigOption<String> KMS_ENDPOINT = text("aws.kms-endpoint");
  public static final ConfigOption<String> S3_ENDPOINT = text("aws.s3-endpoint");
  public static final ConfigOption<S3Store.LockMode> LOCK_MODE =
      key("lethe.aws.lock-mode")
          .enumType(S3Store.LockMode.class)
          .defaultValue(S3Store.LockMode.COMPLIANCE);
  public static final ConfigOption<Duration> LOCK_RETENTION =
      key("lethe.aws.lock-retention").durationType().noDefaultValue();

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

  private static ConfigOption<String> text(String name) {
    return key("lethe." + name).stringType().noDefaultValue();
  }

  private static ConfigOption<Boolean> flag(String name) {
    return key("lethe." + name).booleanType().defaultValue(false);
  }

  private static ConfigOption<Duration> duration(String name, Duration fallback) {
    return key("lethe." + name).durationType().defaultValue(fallback);
  }
}
