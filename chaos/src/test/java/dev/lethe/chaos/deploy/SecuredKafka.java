package dev.lethe.chaos.deploy;

import dev.lethe.embedded.KafkaBroker;
import dev.lethe.embedded.Loopback;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** A broker with SASL over TLS. The user "job" has only the rights that docs/deploy.md lists. */
final class SecuredKafka implements AutoCloseable {
  static final String JOB_PASSWORD = "kafka-canary";
  static final String STORE_PASSWORD = "truststore-canary";

  private static final String ADMIN_PASSWORD = "admin-password";
  private static final String MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule";

  private final Path keystore;
  private final int port = Loopback.freePort(0);
  private KafkaBroker broker;

  SecuredKafka(Path dir) throws Exception {
    keystore = Files.createDirectories(dir).resolve("kafka.p12");
    String keytool =
        "-genkeypair -keyalg EC -dname CN=kafka -ext san=ip:%s -keystore kafka.p12 -storepass %s"
            .formatted(Loopback.HOST, STORE_PASSWORD);
    List<String> command = new ArrayList<>(List.of(keytool.split(" ", -1)));
    command.add(0, System.getProperty("java.home") + "/bin/keytool");
    Call.run(keystore.getParent(), Map.of(), command).succeeded();
  }

  /** Returns a key for 127.0.0.1 with its own certificate, under {@link #STORE_PASSWORD}. */
  Path keystore() {
    return keystore;
  }

  void start() throws Exception {
    Map<String, String> settings = new HashMap<>();
    connection().forEach((name, value) -> settings.put(name.replace("trust", "key"), value));
    settings.putAll(connection());
    // The broker calls its listener PLAINTEXT, but that is only a name.
    settings.put("listener.security.protocol.map", "PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT");
    settings.put("inter.broker.listener.name", "PLAINTEXT");
    settings.put("sasl.enabled.mechanisms", "PLAIN");
    settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
    settings.put(
        "listener.name.plaintext.plain.sasl.jaas.config",
        jaas("admin", ADMIN_PASSWORD)
            .replace(
                ";",
                " user_admin=\"%s\" user_job=\"%s\";".formatted(ADMIN_PASSWORD, JOB_PASSWORD)));
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    settings.put("super.users", "User:admin;User:ANONYMOUS");
    broker = KafkaBroker.start(keystore.resolveSibling("broker"), port, settings);

    List<AclBinding> rights = new ArrayList<>();
    for (String right : List.of("READ", "WRITE", "DELETE", "CREATE", "DESCRIBE_CONFIGS")) {
      rights.add(allow(right, ResourceType.TOPIC, "lethe.", PatternType.PREFIXED));
    }
    rights.add(allow("READ", ResourceType.GROUP, "lethe", PatternType.LITERAL));
    rights.add(allow("DESCRIBE", ResourceType.GROUP, "*", PatternType.LITERAL));
    try (Admin admin = Admin.create(asAdmin())) {
      admin.createAcls(rights).all().get();
    }
  }

  /** Returns a client's settings, less its login. */
  Map<String, String> connection() {
    return Map.of(
        "bootstrap.servers",
        Loopback.HOST + ":" + port,
        "security.protocol",
        "SASL_SSL",
        "sasl.mechanism",
        "PLAIN",
        "ssl.truststore.location",
        keystore.toString(),
        "ssl.truststore.password",
        STORE_PASSWORD);
  }

  Map<String, Object> asAdmin() {
    Map<String, Object> settings = new HashMap<>(connection());
    settings.put("sasl.jaas.config", jaas("admin", ADMIN_PASSWORD));
    settings.put("enable.metrics.push", false);
    return settings;
  }

  static String jaas(String user, String password) {
    return "%s required username=\"%s\" password=\"%s\";".formatted(MODULE, user, password);
  }

  @Override
  public void close() {
    if (broker != null) {
      broker.close();
    }
  }

  private static AclBinding allow(String right, ResourceType type, String name, PatternType match) {
    return new AclBinding(
        new ResourcePattern(type, name, match),
        new AccessControlEntry(
            "User:job", "*", AclOperation.valueOf(right), AclPermissionType.ALLOW));
  }
}
