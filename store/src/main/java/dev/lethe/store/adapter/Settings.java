package dev.lethe.store.adapter;

import dev.lethe.core.LetheException;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options under {@code lethe.stores.NAME}. Errors name an option and never quote its value. */
public final class Settings {
  private static final Pattern DURATION = Pattern.compile("([1-9]\\d{0,5}) ?(ms|s|min|h)");
  private static final Map<String, TimeUnit> UNITS =
      Map.of(
          "ms", TimeUnit.MILLISECONDS,
          "s", TimeUnit.SECONDS,
          "min", TimeUnit.MINUTES,
          "h", TimeUnit.HOURS);

  private final String store;
  private final Map<String, String> values;
  private final SortedSet<String> asked = new TreeSet<>();

  Settings(String store, Map<String, String> values) {
    this.store = store;
    this.values = values;
  }

  public Optional<String> optional(String name) {
    asked.add(name);
    return Optional.ofNullable(values.get(name));
  }

  /** Returns a setting that must have a certain form if it is there. */
  public Optional<String> optional(String name, Pattern form) {
    Optional<String> value = optional(name);
    if (value.isPresent() && !form.matcher(value.get()).matches()) {
      throw wrong(name, "must match " + form);
    }
    return value;
  }

  public String required(String name) {
    return optional(name).orElseThrow(() -> missing(name));
  }

  public String required(String name, Pattern form) {
    return optional(name, form).orElseThrow(() -> missing(name));
  }

  public boolean flag(String name) {
    return optional(name, Pattern.compile("(?i)true|false")).map(Boolean::valueOf).orElse(false);
  }

  /** Returns how long one call may take. */
  public Duration timeout() {
    Matcher parts = DURATION.matcher(optional("timeout").orElse("1 min"));
    if (!parts.matches()) {
      throw wrong("timeout", "must be a time such as 500 ms, 30 s or 5 min");
    }
    TimeUnit unit = Objects.requireNonNull(UNITS.get(parts.group(2)));
    return Duration.of(Long.parseLong(parts.group(1)), unit.toChronoUnit());
  }

  /**
   * Returns the password, empty if there is none. Its file is read at each use, since it may change
   * and need not exist where the job is submitted.
   */
  public Supplier<String> password() {
    Optional<String> file = optional("password-file");
    return () -> {
      try {
        return file.isEmpty() ? "" : PrivateFiles.readSecret(Path.of(file.get()));
      } catch (IOException e) {
        throw new AdapterException("cannot read " + key("password-file") + ": " + e);
      }
    };
  }

  /** Returns an error to throw, whose text is the option's full name and then {@code why}. */
  public LetheException wrong(String name, String why) {
    return new LetheException(key(name) + " " + why);
  }

  String store() {
    return store;
  }

  String key(String name) {
    return Stores.PREFIX + store + "." + name;
  }

  void refuseUnasked() {
    for (String name : values.keySet()) {
      if (!asked.contains(name)) {
        throw new LetheException(
            "unknown option " + key(name) + "; this type takes " + String.join(", ", asked));
      }
    }
  }

  private LetheException missing(String name) {
    return new LetheException("set " + key(name));
  }
}
