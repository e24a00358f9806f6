package dev.lethe.store.db;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** What differs between the two databases. Everything else is the same SQL. */
public enum Dialect {
  POSTGRESQL,
  COCKROACHDB;

  static Dialect of(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet version = statement.executeQuery("SELECT version()")) {
      return version.next() && version.getString(1).contains("CockroachDB")
          ? COCKROACHDB
          : POSTGRESQL;
    }
  }

  /** Returns the values of the placeholders in the migrations. */
  Map<String, String> clauses() {
    // On CockroachDB, keys that rise in sequence would send all inserts to one range. Hashing the
    // leaf alone spreads subjects out, and keeps each one's memories together.
    return this == COCKROACHDB
        ? Map.of(
            "sharded", "USING HASH", "sharded_by_leaf", "USING HASH WITH (shard_columns = (leaf))")
        : Map.of("sharded", "", "sharded_by_leaf", "");
  }

  /** Returns the statements that start a session. */
  List<String> session() {
    // A process that is paused while it holds the head must not stall its successor for long.
    String timeout = "SET idle_in_transaction_session_timeout = '20s'";
    if (this == COCKROACHDB) {
      return List.of(timeout);
    }
    // Every query here is a lookup by key. Tables can grow a thousandfold between two runs of
    // ANALYZE, and a plan chosen while they were empty would scan them. For the same reason, no
    // frequent statement leaves the planner a join of a batch with a large table.
    return List.of(
        timeout,
        "SET enable_seqscan = off",
        "SET enable_bitmapscan = off",
        "SET enable_hashjoin = off",
        "SET enable_mergejoin = off",
        "SET jit = off");
  }

  /**
   * Returns a statement that deletes rows by a key of several columns.
   *
   * @param arrays one parameter for each of those columns
   */
  public String delete(String table, String key, String arrays) {
    // On PostgreSQL, OFFSET 0 keeps it a lookup for each key; see session().
    String sql =
        this == COCKROACHDB
            ? "DELETE FROM lethe.%1$s WHERE (%2$s) IN (SELECT * FROM unnest(%3$s))"
            : """
            DELETE FROM lethe.%1$s WHERE ctid = ANY (ARRAY (
              SELECT found.ctid FROM unnest(%3$s) AS wanted CROSS JOIN LATERAL (
                SELECT ctid FROM lethe.%1$s WHERE (%2$s) = ROW (wanted.*) OFFSET 0) AS found))""";
    return sql.formatted(table, key, arrays);
  }

  /** Returns the statement that starts a transaction which sees one snapshot. */
  String snapshot() {
    return this == COCKROACHDB
        ? "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE"
        : "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ";
  }

  /** Returns the statement that queues a transaction behind the others that hold the head. */
  String lockHead() {
    // PostgreSQL fixes a snapshot at the first query. A row lock would be won with a stale one,
    // and end in 40001. This lock comes before the snapshot, and does not block readers.
    return this == COCKROACHDB
        ? "SELECT id FROM lethe.head WHERE id = 1 FOR UPDATE"
        : "LOCK TABLE lethe.head IN EXCLUSIVE MODE";
  }
}
