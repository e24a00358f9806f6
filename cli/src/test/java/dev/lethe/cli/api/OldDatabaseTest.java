package dev.lethe.cli.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Servers;
import dev.lethe.store.drill.Sql;
import java.net.http.HttpRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class OldDatabaseTest {
  private static void sql(String... statements) {
    Sql.execute(Servers.postgres(), Servers.postgres().jdbcUrl(), statements);
  }

  @Test
  void aBackupFromBeforeAnErasurePutUnderARunningServer_isRefusedFromTheFirstRead() {
    try (Served served = new Served()) {
      String name = served.rig.topics().prefix();
      String ada = "{'subject':'ada'}";
      // With no rotation, the backup's keys still open.
      Job job = served.rig.set("lethe.input.key-grace", "1 h").start(1);
      served.admin.commands("{'type':'write','subject':'ada','text':'x'}");
      job.cancel();
      sql(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
              .formatted(name),
          "CREATE DATABASE %1$s_old TEMPLATE %1$s".formatted(name));
      job = served.rig.start(1);
      long erasure = served.admin.erase("ada");
      JsonNode open = served.admin.get("/v1/erasures").ok().at("/erasures/0");
      assertThat(open.get("erasure").asLong()).isEqualTo(erasure);
      assertThat(open.get("blockedBy").asText()).isNotEmpty();
      job.cancel();
      served.admin.post("/v1/memories/list", ada).isProblem(410, "erased");

      sql(
          "DROP DATABASE %s WITH (FORCE)".formatted(name),
          "ALTER DATABASE %1$s_old RENAME TO %1$s".formatted(name));

      assertThat(served.admin.post("/v1/memories/list", ada).is(503).get("detail").asText())
          .contains("lethe restore");
      served.admin.get("/healthz").isProblem(503, "halted");
      served
          .admin
          .send(
              served.admin.request("/healthz").method("HEAD", HttpRequest.BodyPublishers.noBody()))
          .is(503);
      served.admin.get("/v1/log/inclusion?index=" + erasure).ok();
      assertThat(served.console.cachedBytes()).isZero();
    }
  }
}
