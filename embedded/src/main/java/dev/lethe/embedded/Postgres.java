package dev.lethe.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * A durable PostgreSQL 17 server in a child process, reachable on loopback with a password.
 *
 * <p>Its folder holds {@code data/}, {@code password}, {@code postgres.log} and {@code lock}, and
 * may be copied or moved. A start clears up after a kill at any point of an earlier run.
 */
public final class Postgres implements AutoCloseable {
  private static final String USER = "lethe";
  private static final Duration START_LIMIT = Duration.ofMinutes(5);
  private static final Duration STOP_LIMIT = Duration.ofMinutes(1);

  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("listen_addresses", Loopback.HOST),
          Map.entry("unix_socket_directories", ""),
          Map.entry("fsync", "on"),
          Map.entry("synchronous_commit", "on"),
          // An error's text can quote a value, and "log" ranks above "error" in this setting.
          Map.entry("log_min_messages", "log"),
          Map.entry("log_min_error_statement", "panic"),
          Map.entry("log_error_verbosity", "terse"),
          Map.entry("log_statement", "none"),
          Map.entry("log_parameter_max_length", "0"),
          Map.entry("log_checkpoints", "off"),
          // For bulk loads: room for a burst of WAL, and few checkpoints.
          Map.entry("shared_buffers", "256MB"),
          Map.entry("wal_buffers", "64MB"),
          Map.entry("max_wal_size", "4GB"),
          Map.entry("wal_init_zero", "off"),
          // Its default lives in /dev/shm, which is tiny in a container and outlasts a kill.
          Map.entry("dynamic_shared_memory_type", "mmap"),
          Map.entry("jit", "off"));

  private final FolderLock lock;
  private final PostgresLauncher launcher;
  private final Process server;
  private final int port;
  private final String password;
  private boolean closed;

  private Postgres(
      FolderLock lock, PostgresLauncher launcher, Process server, int port, String password) {
    this.lock = lock;
    this.launcher = launcher;
    this.server = server;
    this.port = port;
    this.password = password;
  }

  /** Starts the server in {@code dir}, creating it on first use. Port 0 takes a free one. */
  public static Postgres start(Path dir, int port) {
    return start(dir, port, Map.of());
  }

  /** As {@link #start(Path, int)}, with server settings that replace or add to the defaults. */
  public static Postgres start(Path dir, int port, Map<String, String> settings) {
    return start(dir, port, settings, PostgresBinaries.binDir());
  }

  /** As {@link #start(Path, int, Map)}, with the programs of another installation. */
  public static Postgres start(Path dir, int port, Map<String, String> settings, Path binDir) {
    return FolderLock.start("PostgreSQL", dir, lock -> start(lock, port, settings, binDir));
  }

  private static Postgres start(
      FolderLock lock, int wantedPort, Map<String, String> settings, Path binDir)
      throws IOException, InterruptedException {
    Path data = lock.dir().resolve("data");
    Path passwordFile = lock.dir().resolve("password");
    Path log = lock.dir().resolve("postgres.log");
    PostgresLauncher launcher = new PostgresLauncher(binDir, log);
    if (Files.exists(data)) {
      Leftovers.stop(data);
      Files.deleteIfExists(data.resolve("postmaster.pid"));
      launcher.adopt(data);
    } else {
      initialise(launcher, data, passwordFile);
    }
    Files.setPosixFilePermissions(passwordFile, PosixFilePermissions.fromString("rw-------"));
    String password = Files.readString(passwordFile).strip();

    int port = Loopback.freePort(wantedPort);
    Map<String, String> all = new TreeMap<>(DEFAULTS);
    all.putAll(settings);
    all.put("port", Integer.toString(port));
    List<String> arguments = new ArrayList<>(List.of("-D", data.toString()));
    all.forEach((name, value) -> arguments.add("--" + name + "=" + value));
    Process server = launcher.start("postgres", arguments);
    try {
      awaitReady(launcher, server, data);
    } catch (IOException | InterruptedException | RuntimeException e) {
      server.destroy();
      throw e;
    }
    return new Postgres(lock, launcher, server, port, password);
  }

  private static void initialise(PostgresLauncher launcher, Path data, Path passwordFile)
      throws IOException, InterruptedException {
    Path draft = data.resolveSibling("data.draft");
    Leftovers.stop(draft);
    Folders.deleteIfExists(draft);
    byte[] password = new byte[24];
    new SecureRandom().nextBytes(password);
    Folders.sync(Files.writeString(passwordFile, HexFormat.of().formatHex(password)));
    Process initdb =
        launcher.start(
            "initdb",
            List.of(
                "-D",
                draft.toString(),
                "--username=" + USER,
                "--pwfile=" + passwordFile,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
                "--no-instructions",
                "--set=dynamic_shared_memory_type=mmap"));
    if (!initdb.waitFor(START_LIMIT.toSeconds(), TimeUnit.SECONDS) || initdb.exitValue() != 0) {
      initdb.destroy();
      throw launcher.failure("initdb failed");
    }
    Folders.publish(draft, data);
  }

  private static void awaitReady(PostgresLauncher launcher, Process server, Path data)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (!isReady(data)) {
      if (server.waitFor(10, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
        throw launcher.failure("PostgreSQL did not start");
      }
    }
  }

  /** Reads the status line that pg_ctl also waits on. */
  private static boolean isReady(Path data) throws IOException {
    try {
      return Files.readAllLines(data.resolve("postmaster.pid")).stream()
          .anyMatch(line -> line.matches("(ready|standby) *"));
    } catch (NoSuchFileException notYet) {
      return false;
    }
  }

  /** Returns the URL of the default database. It holds neither the user nor the password. */
  public String jdbcUrl() {
    return jdbcUrl("postgres");
  }

  private String jdbcUrl(String database) {
    return "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/" + database;
  }

  public String user() {
    return USER;
  }

  public String password() {
    return password;
  }

  public int port() {
    return port;
  }

  public long pid() {
    return server.pid();
  }

  /** Returns the folder that PostgreSQL calls PGDATA. */
  public Path dataDir() {
    return lock.dir().resolve("data");
  }

  /** Creates an empty database and returns its URL. */
  public String createDatabase(String name) {
    if (!name.matches("[A-Za-z0-9_-]{1,63}")) {
      throw new IllegalArgumentException("a database name must match [A-Za-z0-9_-]{1,63}");
    }
    try (Connection connection = DriverManager.getConnection(jdbcUrl(), USER, password);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + statement.enquoteIdentifier(name, true));
      return jdbcUrl(name);
    } catch (SQLException e) {
      throw new EmbeddedServerException(
          "cannot create database " + name + ": " + e.getMessage(), e);
    }
  }

  /** Ends open sessions, writes a checkpoint and waits for the server to exit. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    boolean interrupted = Thread.interrupted();
    try (lock) {
      if (server.isAlive()) {
        // SIGINT is PostgreSQL's fast shutdown, and Java cannot send it.
        launcher.start("pg_ctl", List.of("kill", "INT", Long.toString(pid()))).waitFor();
        server.waitFor(STOP_LIMIT.toSeconds(), TimeUnit.SECONDS);
      }
      Leftovers.stop(dataDir());
    } catch (IOException e) {
      throw new EmbeddedServerException("cannot stop PostgreSQL: " + e, e);
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
