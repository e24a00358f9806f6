package dev.lethe.bench;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.store.db.Connector;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Schema;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A baseline's own database. Its table of memories is Lethe's, with the same key and storage. */
final class BaselineDatabase implements AutoCloseable {
  static final String INSERT =
      "INSERT INTO lethe.memories (leaf, digest, fence, batch, serial, time_ms, ciphertext) VALUES (?, ?, ?, ?, ?, ?, ?)";

  final String url;
  private final Lab lab;
  private final String name;

  BaselineDatabase(Lab lab) {
    this.lab = lab;
    name = lab.freshName();
    url = lab.postgres.createDatabase(name);
    Connector connector = () -> lab.connect(url);
    try (Database db = new Database(connector, null)) {
      Schema.migrate(db, connector);
    }
  }

  static void bind(PreparedStatement insert, MemoryRow row) throws SQLException {
    insert.setLong(1, row.leaf());
    insert.setObject(2, row.digest());
    insert.setLong(3, row.fence());
    insert.setLong(4, row.batch());
    insert.setLong(5, row.serial());
    insert.setLong(6, row.timeMs());
    insert.setBytes(7, row.ciphertext());
  }

  void expectMemories(long count) throws SQLException {
    Lab.expect(count, lab.number(url, "SELECT count(*) FROM lethe.memories"), "rows");
  }

  @Override
  public void close() throws SQLException {
    // A cancelled XA job leaves its last, empty transactions prepared.
    try (Database db = new Database(() -> lab.connect(url), null)) {
      String sql = "SELECT quote_literal(gid) FROM pg_prepared_xacts WHERE database = ?";
      for (String id : db.get(tx -> tx.list(sql, row -> row.getString(1), name))) {
        lab.execute(url, "ROLLBACK PREPARED " + id);
      }
    }
    lab.drop(name);
  }
}
