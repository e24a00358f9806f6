package dev.lethe.jobs;

import static dev.lethe.jobs.ClientSettings.read;
import static dev.lethe.jobs.LetheOptions.ACCEPT_GAPS;
import static dev.lethe.jobs.LetheOptions.ANCHOR_INTERVAL;
import static dev.lethe.jobs.LetheOptions.AWS_REGION;
import static dev.lethe.jobs.LetheOptions.BASES;
import static dev.lethe.jobs.LetheOptions.CONTROLLER;
import static dev.lethe.jobs.LetheOptions.DATABASE_PASSWORD;
import static dev.lethe.jobs.LetheOptions.DATABASE_PASSWORD_FILE;
import static dev.lethe.jobs.LetheOptions.DATABASE_URL;
import static dev.lethe.jobs.LetheOptions.DATABASE_USER;
import static dev.lethe.jobs.LetheOptions.DESTROYER_ROLE;
import static dev.lethe.jobs.LetheOptions.DIALECT;
import static dev.lethe.jobs.LetheOptions.EXPORT_LOCATION;
import static dev.lethe.jobs.LetheOptions.INGEST_GRACE;
import static dev.lethe.jobs.LetheOptions.KMS_DEPLOYMENT;
import static dev.lethe.jobs.LetheOptions.KMS_ENDPOINT;
import static dev.lethe.jobs.LetheOptions.KMS_IMPORT;
import static dev.lethe.jobs.LetheOptions.KMS_WAITING_DAYS;
import static dev.lethe.jobs.LetheOptions.LOCK_MODE;
import static dev.lethe.jobs.LetheOptions.LOCK_RETENTION;
import static dev.lethe.jobs.LetheOptions.LOG_LOCATION;
import static dev.lethe.jobs.LetheOptions.ORIGIN;
import static dev.lethe.jobs.LetheOptions.OWN_TOPICS;
import static dev.lethe.jobs.LetheOptions.PARTITIONS;
import static dev.lethe.jobs.LetheOptions.PKCS11_LIBRARY;
import static dev.lethe.jobs.LetheOptions.PKCS11_PIN_FILE;
import static dev.lethe.jobs.LetheOptions.PKCS11_SLOT;
import static dev.lethe.jobs.LetheOptions.PROBE_BEAM;
import static dev.lethe.jobs.LetheOptions.PROBE_GPU;
import static dev.lethe.jobs.LetheOptions.PROBE_INVERTER;
import static dev.lethe.jobs.LetheOptions.PROBE_MODEL;
import static dev.lethe.jobs.LetheOptions.PROBE_SAMPLE_RATE;
import static dev.lethe.jobs.LetheOptions.PROBE_STEPS;
import static dev.lethe.jobs.LetheOptions.PROBE_TIMEOUT;
import static dev.lethe.jobs.LetheOptions.ROTATION_INTERVAL;
import static dev.lethe.jobs.LetheOptions.S3_ENDPOINT;
import static dev.lethe.jobs.LetheOptions.SIGNER_ROLE;
import static dev.lethe.jobs.LetheOptions.SIGNING_KEYS;
import static dev.lethe.jobs.LetheOptions.STS_ENDPOINT;
import static dev.lethe.jobs.LetheOptions.TOPIC_PREFIX;
import static dev.lethe.jobs.LetheOptions.VAULT;
import static dev.lethe.jobs.LetheOptions.VAULT_FOLDER;
import static dev.lethe.jobs.LetheOptions.VERIFIER_KEYS;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Topics;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.core.probe.Scorer;
import dev.lethe.store.Backends;
import dev.lethe.store.Policy;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.Stores;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.objects.FolderStore;
import dev.lethe.store.objects.ObjectStore;
import dev.lethe.store.objects.S3Store;
import dev.lethe.store.probe.Probing;
import dev.lethe.store.vault.AwsRole;
import dev.lethe.store.vault.FolderVault;
import dev.lethe.store.vault.KmsSigner;
import dev.lethe.store.vault.KmsVault;
import dev.lethe.store.vault.Pkcs11Vault;
import dev.lethe.store.vault.Vault;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;
import org.jspecify.annotations.Nullable;

/** Opens the services that the {@code lethe.*} options name. A subclass may wrap what it opens. */
public class ConfiguredBackends implements Backends {
  private static final long serialVersionUID = 1L;
  static final String S3 = "s3://";
  private static final String KMS = "kms:";

  private final Configuration options;
  private final Stores stores;
  private transient volatile @Nullable List<VerifierKey> keysOfSigners;

  /**
   * Takes the {@code lethe.*} options out of a configuration, and checks them.
   *
   * @throws LetheException naming an option that is unknown, missing or wrong
   */
  public ConfiguredBackends(Map<String, String> configuration) {
    options = OptionChecks.select(configuration);
    stores = new Stores(configuration);
    // These check their own parts.
    Stream.of(DESTROYER_ROLE, SIGNER_ROLE).forEach(this::role);
    Policy unused = policy();
  }

  @Override
  public final Policy policy() {
    Set<String> bases = new HashSet<>(Set.of(Header.UNSPECIFIED));
    options.get(BASES).forEach(basis -> bases.add(basis.toLowerCase(Locale.ROOT)));
    return new Policy(
        required(CONTROLLER),
        required(ORIGIN),
        new Topics(options.get(TOPIC_PREFIX)),
        options.get(PARTITIONS),
        bases,
        options.get(ANCHOR_INTERVAL),
        options.get(ROTATION_INTERVAL),
        options.get(INGEST_GRACE),
        options.get(OWN_TOPICS),
        options.get(ACCEPT_GAPS),
        new Probing(
            options.get(PROBE_INVERTER).toLowerCase(Locale.ROOT),
            new Scorer.Setup(
                options.get(PROBE_MODEL), options.get(PROBE_STEPS), options.get(PROBE_BEAM)),
            options.get(PROBE_SAMPLE_RATE),
            options.get(PROBE_TIMEOUT),
            options.get(PROBE_GPU)));
  }

  @Override
  public Connection connect() throws SQLException {
    JdbcConnectionOptions.JdbcConnectionOptionsBuilder jdbc =
        new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
            .withUrl(required(DATABASE_URL))
            .withDriverName("org.postgresql.Driver")
            .withProperty("ApplicationName", "lethe")
            .withProperty("tcpKeepAlive", "true")
            // Binary results from the first use. As text, every byte travels as two hex digits.
            .withProperty("prepareThreshold", "-1")
            // A server that has vanished must not hang a task for ever. The URL can override these.
            .withProperty("socketTimeout", "120");
    ClientSettings.jdbc(options.toMap()).forEach(jdbc::withProperty);
    options.getOptional(DATABASE_USER).ifPresent(jdbc::withUsername);
    options
        .getOptional(DATABASE_PASSWORD_FILE)
        .map(ClientSettings::read)
        .or(() -> options.getOptional(DATABASE_PASSWORD))
        .ifPresent(jdbc::withPassword);
    try {
      return new SimpleJdbcConnectionProvider(jdbc.build()).getOrEstablishConnection();
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("the PostgreSQL driver is missing from the job's jar", e);
    }
  }

  @Override
  public @Nullable Dialect dialect() {
    return options.get(DIALECT);
  }

  @Override
  public Vault vault() {
    return switch (required(VAULT)) {
      case FOLDER -> new FolderVault(Path.of(required(VAULT_FOLDER)));
      case KMS ->
          new KmsVault(
              new KmsVault.Settings(
                  options.get(KMS_DEPLOYMENT),
                  options.get(AWS_REGION),
                  uri(KMS_ENDPOINT),
                  options.get(KMS_WAITING_DAYS),
                  options.get(KMS_IMPORT)),
              Clock.systemUTC(),
              role(DESTROYER_ROLE));
      case PKCS11 ->
          new Pkcs11Vault(
              new Pkcs11Vault.Settings(
                  Path.of(required(PKCS11_LIBRARY)),
                  required(PKCS11_SLOT),
                  read(required(PKCS11_PIN_FILE))));
    };
  }

  @Override
  public ObjectStore anchorStore() {
    return objects(required(LOG_LOCATION));
  }

  @Override
  public ObjectStore exportStore() {
    return objects(required(EXPORT_LOCATION));
  }

  @Override
  public List<Signer> signers() {
    return required(SIGNING_KEYS).stream().map(this::signer).toList();
  }

  @Override
  public List<VerifierKey> verifierKeys() {
    return options
        .getOptional(VERIFIER_KEYS)
        .map(file -> VerifierKey.parseAll(read(file)))
        .orElseGet(this::keysOfSigners);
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
    return ClientSettings.kafka(options.toMap());
  }

  /** Read once, since the server asks for every request and a key in KMS costs a call. */
  private List<VerifierKey> keysOfSigners() {
    List<VerifierKey> keys = keysOfSigners;
    if (keys == null) {
      keys = signers().stream().map(Signer::verifierKey).toList();
      keysOfSigners = keys;
    }
    return keys;
  }

  private Signer signer(String key) {
    return key.startsWith(KMS)
        ? new KmsSigner(
            required(ORIGIN),
            key.substring(KMS.length()),
            options.get(AWS_REGION),
            uri(KMS_ENDPOINT),
            role(SIGNER_ROLE))
        : LocalSigner.parse(read(key));
  }

  private ObjectStore objects(String location) {
    if (!location.startsWith(S3)) {
      return new FolderStore(Path.of(location));
    }
    String[] bucketAndPrefix = (location.substring(S3.length()) + "/").split("/", 2);
    return S3Store.open(
        new S3Store.Settings(
            bucketAndPrefix[0],
            bucketAndPrefix[1].replaceAll("/+$", ""),
            options.get(AWS_REGION),
            uri(S3_ENDPOINT),
            options.get(LOCK_MODE),
            required(LOCK_RETENTION)));
  }

  private @Nullable AwsRole role(ConfigOption<String> option) {
    return options.getOptional(option).map(arn -> new AwsRole(arn, uri(STS_ENDPOINT))).orElse(null);
  }

  private @Nullable URI uri(ConfigOption<String> option) {
    return options.getOptional(option).map(URI::create).orElse(null);
  }

  private <T> T required(ConfigOption<T> option) {
    return OptionChecks.required(options, option);
  }
}
