package dev.lethe.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.FileUtils;

/** {@code lethe import} of a table in mem0's layout into a new stack, at two sizes. */
final class ImportCost {
  /**
   * The embedded PostgreSQL has no pgvector, so the vectors are arrays. Both are read as arrays.
   */
  private static final String TABLE =
      """
      CREATE TABLE mem0 (id uuid PRIMARY KEY, vector real[], payload jsonb);
      ALTER TABLE mem0 ALTER COLUMN vector SET STORAGE EXTERNAL;
      INSERT INTO mem0
      SELECT gen_random_uuid(), numbers || n::real,
        jsonb_build_object('user_id', 'user-' || n %% 10000, 'data', repeat(md5(n::text), 6),
                           'hash', md5(n::text), 'created_at', '2026-05-01T10:00:00Z')
      FROM generate_series(1, %d) AS n,
        (SELECT array_agg(random()::real) AS numbers FROM generate_series(1, 767)) AS sample""";

  private ImportCost() {}

  static void run(Lab lab) throws Exception {
    for (int rows : List.of(50_000, 200_000)) {
      String name = lab.freshName();
      String url = lab.postgres.createDatabase(name);
      lab.execute(url, TABLE.formatted(lab.scaled(rows)));
      Path dir = Files.createDirectory(lab.dir.resolve(name));
      Path password = Files.writeString(dir.resolve("password"), lab.postgres.password());
      lab.settle();
      CommandLineCost.Call call =
          CommandLineCost.call(
              "-Xmx2g",
              "import",
              "--layout=mem0",
              "--from=" + url,
              "--from-user=" + lab.postgres.user(),
              "--from-password-file=" + password,
              "--data=" + dir.resolve("data"));
      Lab.expect(1, call.lines(), "line, with no row left out");
      lab.figures.put("import_" + rows + "_rows_s", call.seconds());
      lab.figures.put("import_" + rows + "_rows_peak_resident_mb", call.peakMegabytes());
      lab.drop(name);
      FileUtils.deleteDirectory(dir.toFile());
    }
  }
}
