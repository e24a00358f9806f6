package dev.lethe.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.db.Tx;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/**
 * The design of comparable systems: one SERIALIZABLE transaction for each command, a wrapped key
 * for each subject, and erasures on a gapless hash chain. It is spared Kafka, decoding and KMS.
 */
final class TransactionPerCommand implements AutoCloseable {
  static final List<Integer> CLIENT_COUNTS = List.of(1, 2, 4, 8, 16);
  private static final byte[] NO_CONTEXT = {};

  private final Lab lab;
  private final BaselineDatabase baseline;
  private final Secret master = Secret.generate();
  private final int subjects;
  private final AtomicInteger next = new AtomicInteger();

  /** One client's transaction for the n-th command. */
  private interface Transaction {
    void run(Tx tx, int n) throws SQLException;
  }

  TransactionPerCommand(Lab lab, int subjects) throws SQLException {
    this.lab = lab;
    this.subjects = subjects;
    baseline = new BaselineDatabase(lab);
    lab.execute(
        baseline.url,
        """
        CREATE TABLE keys (subject INT8 PRIMARY KEY, wrapped BYTEA NOT NULL);
        CREATE TABLE chain (position INT8 PRIMARY KEY, entry BYTEA NOT NULL, hash BYTEA NOT NULL);
        INSERT INTO chain VALUES (0, '', '')""");
    try (Connection connection = lab.connect(baseline.url)) {
      new Tx(connection, Dialect.POSTGRESQL)
          .updateAll(
              "INSERT INTO keys SELECT * FROM unnest(?::INT8[], ?::BYTEA[])",
              LongStream.range(0, subjects).boxed().toList(),
              Column.int8(),
              Column.bytes(subject -> master.wrap(Secret.generate(), NO_CONTEXT)));
    }
    lab.execute(baseline.url, "ANALYZE keys");
  }

  /** Returns writes a second. */
  double writes(Workload workload, int clients, Duration duration) throws Exception {
    IntFunction<Command> writes = workload.writes();
    double rate =
        measure(
            clients,
            duration,
            Integer.MAX_VALUE,
            (tx, n) -> {
              Memory memory = ((Command.Write) writes.apply(n)).memory();
              long subject = new SplittableRandom(n).nextInt(subjects);
              byte[] wrapped =
                  tx.first(
                          "SELECT wrapped FROM keys WHERE subject = ?",
                          row -> row.getBytes(1),
                          subject)
                      .orElseThrow();
              try (Secret key = master.unwrap(wrapped, NO_CONTEXT);
                  PreparedStatement insert =
                      tx.connection().prepareStatement(BaselineDatabase.INSERT)) {
                byte[] ciphertext = key.seal(memory.encode(), NO_CONTEXT);
                BaselineDatabase.bind(
                    insert, new MemoryRow(subject, UUID.randomUUID(), 1, 0, n, n, ciphertext));
                insert.executeUpdate();
              }
            });
    baseline.expectMemories(next.get());
    return rate;
  }

  /** Returns erasures a second. */
  double erasures(int clients, Duration duration) throws Exception {
    record Link(long position, byte[] hash) {}
    double rate =
        measure(
            clients,
            duration,
            subjects,
            (tx, n) -> {
              tx.update("DELETE FROM keys WHERE subject = ?", (long) n);
              Link last =
                  tx.first(
                          "SELECT position, hash FROM chain ORDER BY position DESC LIMIT 1",
                          row -> new Link(row.getLong(1), row.getBytes(2)))
                      .orElseThrow();
              byte[] entry =
                  ("{\"type\":\"erase\",\"subject\":" + n + ",\"at\":\"" + Instant.now() + "\"}")
                      .getBytes(UTF_8);
              tx.update(
                  "INSERT INTO chain VALUES (?, ?, ?)",
                  last.position() + 1,
                  entry,
                  Primitives.sha256(last.hash(), entry));
            });
    Lab.expect(
        Math.min(subjects, next.get()),
        lab.number(baseline.url, "SELECT max(position) FROM chain"),
        "links");
    return rate;
  }

  @Override
  public void close() throws SQLException {
    baseline.close();
  }

  private double measure(int clients, Duration duration, int limit, Transaction transaction)
      throws Exception {
    List<Connection> connections = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      for (int i = 0; i < clients; i++) {
        connections.add(lab.connect(baseline.url));
        connections.get(i).setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        connections.get(i).setAutoCommit(false);
      }
      lab.settle();
      long startNanos = System.nanoTime();
      long deadline = startNanos + duration.toNanos();
      List<Callable<Integer>> work = new ArrayList<>();
      connections.forEach(
          connection -> work.add(() -> client(connection, deadline, limit, transaction)));
      long done = 0;
      for (Future<Integer> client : threads.invokeAll(work)) {
        done += client.get();
      }
      return done / Figures.secondsSince(startNanos);
    } finally {
      threads.shutdown();
      for (Connection connection : connections) {
        connection.close();
      }
    }
  }

  private int client(Connection connection, long deadline, int limit, Transaction transaction)
      throws SQLException {
    Tx tx = new Tx(connection, Dialect.POSTGRESQL);
    int done = 0;
    for (int n; System.nanoTime() - deadline < 0 && (n = next.getAndIncrement()) < limit; done++) {
      while (!commits(tx, n, transaction)) {
        connection.rollback();
      }
    }
    return done;
  }

  private static boolean commits(Tx tx, int n, Transaction transaction) throws SQLException {
    try {
      transaction.run(tx, n);
      tx.connection().commit();
      return true;
    } catch (SQLException e) {
      // A conflict, or another client has taken this place in the chain.
      if (Set.of("40001", "23505").contains(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }
}
