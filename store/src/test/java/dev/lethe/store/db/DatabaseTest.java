package dev.lethe.store.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.embedded.Postgres;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
  @Test
  void anEmptyOrWrongPassword_isReportedWithoutARetry(@TempDir Path dir) {
    try (Postgres server = Postgres.start(dir, 0, Map.of("fsync", "off"))) {
      for (String password : new String[] {"", "wrong"}) {
        Connector connector =
            () -> DriverManager.getConnection(server.jdbcUrl(), server.user(), password);
        try (Database db = new Database(connector, null)) {
          assertThatThrownBy(() -> db.get(tx -> tx.number("SELECT 1")))
              .isInstanceOf(DatabaseException.class)
              .hasMessageContaining("password");
          assertThat(db.retries()).isZero();
        }
      }
    }
  }
}
