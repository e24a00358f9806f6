package dev.lethe.chaos.rig;

import dev.lethe.embedded.Loopback;
import dev.lethe.embedded.Postgres;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** PostgreSQL with a synchronous standby, each on a disk of its own. */
public final class ReplicatedPostgres implements Databases {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "synchronous_standby_names", "*",
          "shared_buffers", "32MB",
          "wal_buffers", "1MB",
          "min_wal_size", "32MB",
          "max_wal_size", "96MB",
          "wal_keep_size", "48MB",
          "wal_retrieve_retry_interval", "200ms");

  private Disk primaryDisk;
  private Disk standbyDisk;
  private Postgres primary;
  private Postgres standby;
  private boolean closed;

  ReplicatedPostgres(Disk first, Disk second) {
    primaryDisk = first;
    standbyDisk = second;
    primary = Postgres.start(home(first), 0, SETTINGS);
  }

  public Disk primaryDisk() {
    return primaryDisk;
  }

  @Override
  public int port() {
    return primary.port();
  }

  @Override
  public String name() {
    return "postgres";
  }

  @Override
  public String user() {
    return primary.user();
  }

  @Override
  public String password() {
    return primary.password();
  }

  /** The promoted server gets a standby of its own at once, or it could commit nothing. */
  @Override
  public void failOver() throws Exception {
    kill(primary);
    primary = standby;
    standby = null;
    Disk failed = primaryDisk;
    primaryDisk = standbyDisk;
    standbyDisk = failed;
    try (Connection connection = connect()) {
      if (!query(connection, "SELECT pg_promote()").equals("t")) {
        throw new SQLException("the standby was not promoted");
      }
    }
    mend();
  }

  @Override
  public synchronized void mend() throws Exception {
    if (closed) {
      throw new IllegalStateException("the run has ended");
    }
    Wait.until("the primary", this::revivePrimary);
    if (standby == null) {
      copyPrimary(home(standbyDisk));
      Map<String, String> settings = new HashMap<>(SETTINGS);
      settings.put(
          "primary_conninfo",
          "host=%s port=%d user=%s password=%s"
              .formatted(Loopback.HOST, port(), user(), password()));
      standby = Postgres.start(home(standbyDisk), 0, settings);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    Stream.of(primary, standby).filter(Objects::nonNull).forEach(ReplicatedPostgres::kill);
  }

  /** A server in crash recovery may yet give up, so only a connection shows that it is back. */
  private boolean revivePrimary() {
    if (ProcessHandle.of(primary.pid()).isEmpty()) {
      primary.close();
      primary = Postgres.start(home(primaryDisk), primary.port(), SETTINGS);
    }
    try (Connection unused = connect()) {
      return true;
    } catch (SQLException recovering) {
      return false;
    }
  }

  /** Does what pg_basebackup does, which the bundled binaries lack. The WAL is streamed. */
  private void copyPrimary(Path home) throws IOException, SQLException {
    FileUtils.deleteDirectory(home.toFile());
    Path data = home.resolve("data");
    try (Connection connection = connect()) {
      query(connection, "SELECT pg_backup_start('standby', true)");
      copy(primary.dataDir(), data);
      String label = query(connection, "SELECT labelfile FROM pg_backup_stop(false)");
      Files.writeString(data.resolve("backup_label"), label);
    }
    Files.createFile(data.resolve("standby.signal"));
    Files.writeString(home.resolve("password"), password());
  }

  private static void copy(Path from, Path to) throws IOException {
    try {
      if (Files.isDirectory(from)) {
        Files.createDirectories(to);
        try (DirectoryStream<Path> children = Files.newDirectoryStream(from)) {
          for (Path child : children) {
            copy(child, to.resolve(child.getFileName()));
          }
        }
      } else if (!from.getFileName().toString().matches("[0-9A-F]{24}|postmaster.*|mmap.*")) {
        Files.copy(from, to);
      }
    } catch (NoSuchFileException dropped) {
      // The server removed it meanwhile, and the WAL says so.
    }
  }

  private static void kill(Postgres server) {
    ProcessHandle.of(server.pid())
        .ifPresent(
            postmaster -> {
              List<ProcessHandle> sessions = postmaster.descendants().toList();
              postmaster.destroyForcibly();
              sessions.forEach(ProcessHandle::destroyForcibly);
              postmaster.onExit().join();
            });
    server.close();
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection(primary.jdbcUrl(), user(), password());
  }

  private static String query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getString(1);
    }
  }

  private static Path home(Disk disk) {
    return disk.dir().resolve("postgres");
  }
}
