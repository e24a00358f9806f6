package dev.lethe.store.adapter;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Location;
import java.io.Serializable;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The other stores that the options {@code lethe.stores.NAME.SETTING} register. */
public final class Stores implements Serializable {
  public static final String PREFIX = "lethe.stores.";

  private static final long serialVersionUID = 1L;

  private final TreeMap<String, Map<String, String>> settings = new TreeMap<>();

  /**
   * Takes the stores' options out of a configuration and checks them, without connecting.
   *
   * @throws LetheException naming an option that is unknown, missing or wrong
   */
  public Stores(Map<String, String> configuration) {
    configuration.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX)) {
            add(key, value);
          }
        });
    names().forEach(name -> open(name).close());
  }

  /** Returns the names, in order. */
  public Set<String> names() {
    return Collections.unmodifiableSet(settings.keySet());
  }

  /** Returns an adapter whose calls end in time and fail only with {@link AdapterException}. */
  public Adapter open(String name) {
    Settings store = new Settings(name, settings.getOrDefault(name, Map.of()));
    Adapter adapter = type(store).open(store);
    try {
      Adapter guarded = new Guard(adapter, store);
      store.refuseUnasked();
      return guarded;
    } catch (RuntimeException e) {
      adapter.close();
      throw e;
    }
  }

  private void add(String key, String value) {
    int dot = key.lastIndexOf('.');
    String name = key.substring(PREFIX.length(), Math.max(dot, PREFIX.length()));
    if (!Location.NAME.matcher(name).matches()) {
      throw new LetheException(
          key + " must be " + PREFIX + "NAME.SETTING, with a NAME that matches " + Location.NAME);
    }
    settings.computeIfAbsent(name, unused -> new TreeMap<>()).put(key.substring(dot + 1), value);
  }

  private static AdapterType type(Settings store) {
    String wanted = store.required("type").toLowerCase(Locale.ROOT);
    SortedSet<String> known = new TreeSet<>();
    // Not the thread's loader: on a cluster, only this one is sure to see the job's jar.
    for (AdapterType type : ServiceLoader.load(AdapterType.class, Stores.class.getClassLoader())) {
      if (type.name().equals(wanted)) {
        return type;
      }
      known.add(type.name());
    }
    throw store.wrong("type", "must be one of " + known);
  }
}
