package dev.lethe.cli.rig;

import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Backends;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.drill.Faults;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Wraps the database and the other stores as the job opens them. Set a hook before the job starts.
 */
public final class Hooks {
  /** Flink serializes the backends, so they find their hooks by id. */
  private static final Map<UUID, Hooks> ALL = new ConcurrentHashMap<>();

  public volatile UnaryOperator<Connection> connection = UnaryOperator.identity();

  /** Gets the store's name too. */
  public volatile BiFunction<String, Adapter, Adapter> adapter = (name, real) -> real;

  private final UUID id = UUID.randomUUID();

  /** Runs in place of each commit of the job's. */
  public interface Commit {
    void instead(Connection real, Faults.Call commit) throws Throwable;
  }

  public void onCommit(Commit hook) {
    connection =
        real ->
            Faults.around(
                Connection.class,
                real,
                (method, arguments, call) -> {
                  if (!method.equals("commit")) {
                    return call.proceed();
                  }
                  hook.instead(real, call);
                  return null;
                });
  }

  Backends around(Map<String, String> options) {
    ALL.put(id, this);
    return new Hooked(options, id);
  }

  private static final class Hooked extends ConfiguredBackends {
    private static final long serialVersionUID = 1L;

    private final UUID id;

    Hooked(Map<String, String> options, UUID id) {
      super(options);
      this.id = id;
    }

    @Override
    public Connection connect() throws SQLException {
      return ALL.get(id).connection.apply(super.connect());
    }

    @Override
    public Adapter adapter(String name) {
      return ALL.get(id).adapter.apply(name, super.adapter(name));
    }
  }
}
