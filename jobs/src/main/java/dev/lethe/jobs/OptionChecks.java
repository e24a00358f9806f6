package dev.lethe.jobs;

import static dev.lethe.jobs.LetheOptions.BASES;
import static dev.lethe.jobs.LetheOptions.DATABASE_URL;
import static dev.lethe.jobs.LetheOptions.EXPORT_LOCATION;
import static dev.lethe.jobs.LetheOptions.GUARD_PATHS;
import static dev.lethe.jobs.LetheOptions.KAFKA_PREFIX;
import static dev.lethe.jobs.LetheOptions.LOCK_RETENTION;
import static dev.lethe.jobs.LetheOptions.LOG_LOCATION;
import static dev.lethe.jobs.LetheOptions.PARTITIONS;
import static dev.lethe.jobs.LetheOptions.PKCS11_LIBRARY;
import static dev.lethe.jobs.LetheOptions.PKCS11_PIN_FILE;
import static dev.lethe.jobs.LetheOptions.PKCS11_SLOT;
import static dev.lethe.jobs.LetheOptions.PROBE_BEAM;
import static dev.lethe.jobs.LetheOptions.PROBE_SAMPLE_RATE;
import static dev.lethe.jobs.LetheOptions.PROBE_STEPS;
import static dev.lethe.jobs.LetheOptions.PROBE_TIMEOUT;
import static dev.lethe.jobs.LetheOptions.SIGNING_KEYS;
import static dev.lethe.jobs.LetheOptions.VAULT;
import static dev.lethe.jobs.LetheOptions.VAULT_FOLDER;
import static dev.lethe.jobs.LetheOptions.VERIFIER_KEYS;

import dev.lethe.core.LetheException;
import dev.lethe.store.adapter.Stores;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/**
 * A task that met a wrong option would fail and be restarted for ever, so they are checked first.
 */
final class OptionChecks {
  private static final Pattern BASIS = Pattern.compile("[a-z0-9._:-]{1,64}");

  private OptionChecks() {}

  /**
   * Takes the {@code lethe.*} options, but for the other stores', out of a configuration.
   *
   * @throws LetheException naming an option that is unknown, missing or wrong
   */
  static Configuration select(Map<String, String> configuration) {
    Configuration options = new Configuration();
    Set<String> known = LetheOptions.keys();
    configuration.forEach(
        (key, value) -> {
          if (known.contains(key) || ClientSettings.covers(key)) {
            options.setString(key, value);
          } else if (key.startsWith("lethe.") && !key.startsWith(Stores.PREFIX)) {
            throw new LetheException(
                "unknown option " + key + "; docs/configuration.md lists them all");
          }
        });
    ClientSettings.check(configuration);
    checkTypes(options);
    checkPresence(options);
    checkRanges(options);
    return options;
  }

  static <T> T required(Configuration options, ConfigOption<T> option) {
    return options.getOptional(option).orElseThrow(() -> new LetheException("set " + option.key()));
  }

  private static void checkTypes(Configuration options) {
    for (ConfigOption<?> option : LetheOptions.all()) {
      try {
        // Flink would read 2555 as milliseconds, where a retention means days.
        if (options.get(option) instanceof Duration time
            && !time.isZero()
            && options.getString(option.key(), "").strip().matches("\\d+")) {
          throw new LetheException(option.key() + " needs a unit: ms, s, min, h or d");
        }
      } catch (IllegalArgumentException e) {
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        throw new LetheException(option.key() + " has a wrong value: " + cause.getMessage(), e);
      }
    }
  }

  private static void checkPresence(Configuration options) {
    require(options, DATABASE_URL, LOG_LOCATION, EXPORT_LOCATION, VAULT);
    if (options.get(VAULT) == LetheOptions.VaultType.FOLDER) {
      require(options, VAULT_FOLDER);
    } else if (options.get(VAULT) == LetheOptions.VaultType.PKCS11) {
      require(options, PKCS11_LIBRARY, PKCS11_SLOT, PKCS11_PIN_FILE);
    }
    if (Stream.of(LOG_LOCATION, EXPORT_LOCATION)
        .anyMatch(place -> options.get(place).startsWith(ConfiguredBackends.S3))) {
      require(options, LOCK_RETENTION);
    }
    // A call that only reads needs no private key.
    if (!options.contains(VERIFIER_KEYS)) {
      require(options, SIGNING_KEYS);
    }
    if (!options.containsKey(KAFKA_PREFIX + "bootstrap.servers")) {
      throw new LetheException("set " + KAFKA_PREFIX + "bootstrap.servers");
    }
  }

  private static void checkRanges(Configuration options) {
    for (ConfigOption<Integer> count : List.of(PARTITIONS, PROBE_STEPS, PROBE_BEAM)) {
      if (options.get(count) < 1) {
        throw new LetheException(count.key() + " must be at least 1");
      }
    }
    if (!(options.get(PROBE_SAMPLE_RATE) >= 0 && options.get(PROBE_SAMPLE_RATE) <= 1)) {
      throw new LetheException(PROBE_SAMPLE_RATE.key() + " must be from 0 to 1");
    }
    if (options.get(PROBE_TIMEOUT).toMillis() < 1) {
      throw new LetheException(PROBE_TIMEOUT.key() + " must be at least 1 ms");
    }
    // As one path, "/a, /b" would protect neither.
    for (String path : options.getOptional(GUARD_PATHS).orElse(List.of())) {
      if (path.matches(".*,\\s*[/~].*")) {
        throw new LetheException(GUARD_PATHS.key() + " takes a list in brackets: [/a, /b]");
      }
    }
    for (String basis : options.get(BASES)) {
      if (!BASIS.matcher(basis.toLowerCase(Locale.ROOT)).matches()) {
        throw new LetheException(BASES.key() + ": '" + basis + "' does not match " + BASIS);
      }
    }
  }

  private static void require(Configuration options, ConfigOption<?>... wanted) {
    Stream.of(wanted).forEach(option -> required(options, option));
  }
}
