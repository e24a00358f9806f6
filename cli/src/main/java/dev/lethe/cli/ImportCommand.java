package dev.lethe.cli;

import dev.lethe.cli.importing.Import;
import dev.lethe.cli.importing.Layout;
import dev.lethe.cli.importing.Part;
import dev.lethe.cli.importing.Source;
import dev.lethe.cli.io.Output;
import dev.lethe.cli.io.ProgressBar;
import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.store.PrivateFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code lethe import}. */
@CommandLine.Command(
    name = "import",
    header = "Move a pgvector table in, through sealed writes.",
    description = {
      "Prints each row that is left out, then the account of all rows. Run it again to resume, or to pick up what has changed. The table is only read.",
      "A FIELD is a column, or column.key for a key of a JSON column. Of several, the first with a value counts.",
      "Exits with 1 if a row has no owner, is rejected, or changed during the run."
    },
    sortOptions = false)
final class ImportCommand implements Callable<Integer> {
  @Option(
      names = "--from",
      required = true,
      paramLabel = "URL",
      description = "jdbc:postgresql://HOST/DATABASE")
  String url;

  @Option(names = "--from-user", paramLabel = "USER", description = "Needs only SELECT.")
  @Nullable String user;

  @Option(names = "--from-password-file", paramLabel = "FILE", description = "Holds the password.")
  @Nullable Path passwordFile;

  @Option(names = "--layout", paramLabel = "NAME", description = "mem0 or langchain.")
  @Nullable String layout;

  @Option(names = "--table", paramLabel = "TABLE", description = "Default: the layout's usual one.")
  @Nullable String table;

  @Option(names = "--collection", paramLabel = "NAME", description = "One LangChain collection.")
  @Nullable String collection;

  @Option(names = "--id", paramLabel = "COLUMN", description = "The memory's id.")
  @Nullable String id;

  @Option(names = "--subject", paramLabel = "FIELD", split = ",", description = "Whose it is.")
  List<String> subject = new ArrayList<>();

  @Option(names = "--text", paramLabel = "FIELD", split = ",", description = "Its text.")
  List<String> text = new ArrayList<>();

  @Option(names = "--embedding", paramLabel = "COLUMN", description = "Its vector.")
  @Nullable String embedding;

  @Option(names = "--metadata", paramLabel = "FIELD", split = ",", description = "All are merged.")
  List<String> metadata = new ArrayList<>();

  @Option(names = "--time", paramLabel = "FIELD", split = ",", description = "When it was written.")
  List<String> time = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "A field of every write, such as basis=consent, tenant, purpose or model.")
  Map<String, String> constants = new HashMap<>();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "What the log and certificates call the source. Default: DATABASE/SCHEMA.TABLE.")
  @Nullable String name;

  @Option(
      names = "--state",
      paramLabel = "DIR",
      description = "Where progress is kept. Default: imports/ in the data folder, or here.")
  @Nullable Path state;

  @Mixin Target target;

  @Override
  public Integer call() throws Exception {
    String password = passwordFile == null ? null : PrivateFiles.readSecret(passwordFile);
    Source source = new Source(url, user, password);
    Import.Choice choice = choice();
    Import.Account account;
    try (Session session = target.openOrCreate(Level.JOB);
        ProgressBar bar = new ProgressBar("rows")) {
      Import job = new Import(session.store(), source, choice);
      if (!job.unusedColumns().isEmpty()) {
        Output.note("Not importing the columns " + String.join(", ", job.unusedColumns()));
      }
      String recorded = Objects.requireNonNullElse(name, job.defaultName());

      account =
          job.run(
              recorded,
              Objects.requireNonNullElse(state, target.home().resolve("imports")).toAbsolutePath(),
              (done, total) -> {
                session.checkJob();
                bar.update(done, total);
              },
              (row, outcome, reason) -> {
                bar.clear();
                print(row, outcome, reason);
              });
      bar.clear();
      print(recorded, account);
      Finality.finishCall(session);
    }
    if (account.changed() > 0) {
      Output.note("The table changed during the import. Stop its writers, and run this again.");
    }
    Output.note("The source still holds every row, and certificates will list it as not covered.");
    return account.stored() + account.refused() == account.rows() ? Lethe.OK : Lethe.NO;
  }

  private Import.Choice choice() {
    Layout known = layout == null ? null : Layout.named(layout);
    String chosen = table == null && known != null ? known.table() : table;
    if (chosen == null) {
      throw new LetheException("give --table or --layout");
    }
    Map<Part, List<String>> fields = new EnumMap<>(Part.class);
    fields.put(Part.ID, Stream.ofNullable(id).toList());
    fields.put(Part.SUBJECT, subject);
    fields.put(Part.TEXT, text);
    fields.put(Part.EMBEDDING, Stream.ofNullable(embedding).toList());
    fields.put(Part.METADATA, metadata);
    fields.put(Part.TIME, time);
    fields.values().removeIf(List::isEmpty);
    return new Import.Choice(chosen, known, collection, fields, constants);
  }

  private static void print(@Nullable String id, Outcome outcome, Reason reason) {
    Output.line(
        out -> {
          Output.optional(out, "id", id);
          out.writeStringField("outcome", outcome.wire());
          reason.writeFields(out);
        });
  }

  private static void print(String source, Import.Account account) {
    Output.line(
        out -> {
          out.writeStringField("source", source);
          out.writeNumberField("rows", account.rows());
          out.writeNumberField("stored", account.stored());
          out.writeNumberField("noOwner", account.noOwner());
          out.writeNumberField("refused", account.refused());
          out.writeNumberField("rejected", account.rejected());
          out.writeNumberField("changed", account.changed());
        });
  }
}
