package dev.lethe.store.drill;

import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.AdapterType;
import dev.lethe.store.adapter.Counts;
import dev.lethe.store.adapter.Settings;
import dev.lethe.store.adapter.Stores;
import dev.lethe.store.adapter.Target;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The store type {@code in-memory}: tables in this JVM, which a test fills and breaks. */
public final class InMemory implements AdapterType {
  private static final Map<String, Table> TABLES = new ConcurrentHashMap<>();

  /** One store's records, each with its subject. */
  public static final class Table implements Adapter {
    public final Map<String, String> records = new ConcurrentHashMap<>();

    /** These may throw or wait. */
    public volatile Runnable beforeCall = () -> {};

    public volatile Runnable afterErase = () -> {};

    private final String id = UUID.randomUUID().toString();

    public Table() {
      TABLES.put(id, this);
    }

    /** Returns the options that register it under a name. */
    public Map<String, String> options(String name) {
      return Map.of(
          Stores.PREFIX + name + ".type",
          "in-memory",
          Stores.PREFIX + name + ".table",
          id,
          Stores.PREFIX + name + ".tenant",
          "");
    }

    public void stop() {
      beforeCall =
          () -> {
            throw new AdapterException("it is down");
          };
    }

    public void restart() {
      beforeCall = () -> {};
    }

    @Override
    public Counts preview(Target target) {
      return Counts.of("records", find(target).size());
    }

    @Override
    public Counts erase(Target target) {
      List<String> found = find(target);
      found.forEach(records::remove);
      afterErase.run();
      return Counts.of("records", found.size());
    }

    @Override
    public void health() {
      beforeCall.run();
    }

    private List<String> find(Target target) {
      beforeCall.run();
      return records.entrySet().stream()
          .filter(r -> target.hasId(r.getValue()) || target.records().contains(r.getKey()))
          .map(Map.Entry::getKey)
          .toList();
    }
  }

  @Override
  public String name() {
    return "in-memory";
  }

  @Override
  public Adapter open(Settings settings) {
    return TABLES.get(settings.required("table"));
  }
}
