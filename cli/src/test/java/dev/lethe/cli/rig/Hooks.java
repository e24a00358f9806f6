package dev.lethe.cli.rig;

import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.Backends;
import dev.lethe.store.Policy;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.objects.ObjectStore;
import dev.lethe.store.vault.Vault;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Wraps each service as the job opens it. Set a hook before the job starts. */
public final class Hooks {
  /** Flink serializes the backends, so they find their hooks by id. */
  private static final Map<UUID, Hooks> ALL = new ConcurrentHashMap<>();

  public volatile UnaryOperator<Connection> connection = UnaryOperator.identity();
  public volatile UnaryOperator<Vault> vault = UnaryOperator.identity();
  public volatile UnaryOperator<ObjectStore> anchorStore = UnaryOperator.identity();
  public volatile UnaryOperator<ObjectStore> exportStore = UnaryOperator.identity();

  /** Gets the store's name too. */
  public volatile BiFunction<String, Adapter, Adapter> adapter = (name, real) -> real;

  private final UUID id = UUID.randomUUID();

  public Backends wrap(Backends real) {
    ALL.put(id, this);
    return new Hooked(real, id);
  }

  private record Hooked(Backends real, UUID id) implements Backends {
    @Override
    public Connection connect() throws SQLException {
      return ALL.get(id).connection.apply(real.connect());
    }

    @Override
    public Vault vault() {
      return ALL.get(id).vault.apply(real.vault());
    }

    @Override
    public ObjectStore anchorStore() {
      return ALL.get(id).anchorStore.apply(real.anchorStore());
    }

    @Override
    public ObjectStore exportStore() {
      return ALL.get(id).exportStore.apply(real.exportStore());
    }

    @Override
    public Policy policy() {
      return real.policy();
    }

    @Override
    public Dialect dialect() {
      return real.dialect();
    }

    @Override
    public List<Signer> signers() {
      return real.signers();
    }

    @Override
    public List<VerifierKey> verifierKeys() {
      return real.verifierKeys();
    }

    @Override
    public Set<String> storeNames() {
      return real.storeNames();
    }

    @Override
    public Adapter adapter(String name) {
      return ALL.get(id).adapter.apply(name, real.adapter(name));
    }

    @Override
    public Properties kafka() {
      return real.kafka();
    }
  }
}
