package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.command.Json;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.db.Schema;
import dev.lethe.store.vault.FolderVault;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code lethe migrate}. */
@CommandLine.Command(
    name = "migrate",
    header = "Set an installation up, or bring it up to this release.",
    description = {
      "Creates the SQL roles and the tables, and corrects the roles' rights. Then creates whichever are missing of a folder vault, the first keys and the topics.",
      "Run it as the database's owner. It can be repeated, also while the job runs."
    })
final class MigrateCommand implements Callable<Integer> {
  @Option(
      names = "--schema-only",
      description = "Touch only the database, so that no access to the other services is needed.")
  boolean schemaOnly;

  @Option(
      names = "--regional-by-row",
      description = "On a multi-region CockroachDB, keep ciphertext in the region that wrote it.")
  boolean regional;

  @Mixin Target target;

  @Override
  public Integer call() {
    try (Session session = target.openOrCreate(schemaOnly ? Level.DATABASE : Level.SERVERS)) {
      Store store = session.store();
      List<String> applied = Schema.migrate(store.db(), store.backends());
      Schema.settleRights(store.db());
      if (regional) {
        Schema.makeRegional(store.db());
      }
      if (!schemaOnly) {
        createFolderVault(session);
        Installation.prepare(store);
      }
      Output.line(out -> Json.writeStrings(out, "applied", applied.stream()));
    }
    return Lethe.OK;
  }

  /** Only where nothing has used a vault yet. Otherwise a missing one is lost or not mounted. */
  private static void createFolderVault(Session session) {
    Configuration options = session.options();
    if (options.get(LetheOptions.VAULT) == LetheOptions.VaultType.FOLDER
        && Installation.isNew(session.store())) {
      FolderVault.create(Path.of(options.get(LetheOptions.VAULT_FOLDER))).close();
    }
  }
}
