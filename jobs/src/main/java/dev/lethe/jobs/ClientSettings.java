package dev.lethe.jobs;

import static dev.lethe.jobs.LetheOptions.JDBC_PREFIX;
import static dev.lethe.jobs.LetheOptions.KAFKA_PREFIX;

import dev.lethe.core.LetheException;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.postgresql.PGProperty;

/**
 * The settings that are passed through to Kafka's clients and the JDBC driver.
 *
 * <p>One whose name ends in {@code -file} is read from that file each time a client is made. So the
 * secret is in neither Flink's configuration nor the job graph, and a new one needs no new job.
 */
final class ClientSettings {
  private static final String FILE = "-file";
  private static final Pattern URL_WITH_PASSWORD =
      Pattern.compile("(?i)[?&;](ssl)?password=|//[^/?]*@");

  private ClientSettings() {}

  static boolean covers(String key) {
    return key.startsWith(KAFKA_PREFIX) || key.startsWith(JDBC_PREFIX);
  }

  /** Refuses secrets under names that Flink does not know to hide, and settings with no effect. */
  static void check(Map<String, String> options) {
    for (Map.Entry<String, String> option : options.entrySet()) {
      String key = option.getKey();
      if (key.matches("lethe\\..*\\.url") && URL_WITH_PASSWORD.matcher(option.getValue()).find()) {
        throw new LetheException(
            "%s holds a password, which Flink would show and log; use %s"
                .formatted(key, key.replaceFirst("url$", "password" + FILE)));
      }
      if (key.equals(KAFKA_PREFIX + SslConfigs.SSL_KEYSTORE_KEY_CONFIG)) {
        throw new LetheException("Flink would show and log " + key + "; use " + key + FILE);
      }
      if (covers(key) && options.containsKey(key + FILE)) {
        throw new LetheException("set either " + key + " or " + key + FILE);
      }
      // The driver would ignore a misspelt sslmode, and connect without checking the server.
      if (key.startsWith(JDBC_PREFIX) && PGProperty.forName(name(JDBC_PREFIX, key)) == null) {
        throw new LetheException(key + " is not a setting of PostgreSQL's JDBC driver");
      }
    }
  }

  static Map<String, String> jdbc(Map<String, String> options) {
    return under(JDBC_PREFIX, options);
  }

  static Properties kafka(Map<String, String> options) {
    Map<String, String> given = under(KAFKA_PREFIX, options);
    Optional.ofNullable(given.get(SaslConfigs.SASL_JAAS_CONFIG))
        .ifPresent(ClientSettings::checkJaas);
    Properties kafka = new Properties();
    kafka.setProperty("enable.metrics.push", "false");
    kafka.putAll(given);
    return kafka;
  }

  static String read(String file) {
    try {
      return PrivateFiles.readSecret(Path.of(file));
    } catch (IOException e) {
      throw new LetheException("cannot read " + file + ": " + e, e);
    }
  }

  private static Map<String, String> under(String prefix, Map<String, String> options) {
    Map<String, String> settings = new HashMap<>();
    options.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            settings.put(name(prefix, key), key.endsWith(FILE) ? read(value) : value);
          }
        });
    return settings;
  }

  private static String name(String prefix, String key) {
    return key.substring(prefix.length()).replaceFirst(FILE + "$", "");
  }

  private static void checkJaas(String jaas) {
    try {
      JaasContext.loadClientContext(Map.of(SaslConfigs.SASL_JAAS_CONFIG, new Password(jaas)));
    } catch (IllegalArgumentException e) {
      // Not chained: Kafka's message quotes the word at fault, which may be part of the password.
      throw new LetheException(
          KAFKA_PREFIX
              + SaslConfigs.SASL_JAAS_CONFIG
              + " is not of the form: LoginModule required name=\"value\" ...;");
    }
  }
}
