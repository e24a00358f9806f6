package dev.lethe.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.cli.io.Output;
import dev.lethe.cli.io.ProgressBar;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.command.Subject;
import dev.lethe.store.audit.Audit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lethe audit}. */
@CommandLine.Command(
    name = "audit",
    header = "Search backups, checkpoints and data folders for what is left of one person.",
    description = {
      "Looks for their id in clear, and tries every surviving key on the wrapped keys and sealed records that it finds. It reads through gzip, zip and tar, and lists what it could not read.",
      "Exits with 1 if it finds anything."
    })
final class AuditCommand implements Callable<Integer> {
  @Mixin SubjectOptions person;

  @Option(
      names = "--text",
      paramLabel = "TEXT",
      description = "Another text of theirs to look for. May be repeated.")
  List<String> texts = new ArrayList<>();

  @Parameters(paramLabel = "PATH", arity = "1..*", description = "Files and folders.")
  List<Path> paths;

  @Mixin Target target;

  @Override
  public Integer call() throws IOException {
    Subject subject = person.subject();
    for (Path path : paths) {
      if (!Files.exists(path)) {
        throw new NoSuchFileException(path.toString());
      }
    }
    Audit.Report report;
    try (Session session = target.open(Level.DATABASE);
        ProgressBar bar = new ProgressBar("MB")) {
      AtomicLong read = new AtomicLong();
      report =
          Audit.run(
              session.store(),
              subject,
              texts,
              paths,
              bytes -> bar.show(read.addAndGet(bytes) / 1_000_000, -1));
    }
    ObjectNode json =
        new ObjectMapper().createObjectNode().put("recoverable", !report.findings().isEmpty());
    System.out.println(json.setAll(new ObjectMapper().<ObjectNode>valueToTree(report)).toString());
    Output.note(
        "Read %,d files; %d findings; %d things could not be checked."
            .formatted(report.files(), report.findings().size(), report.notChecked().size()));
    return report.findings().isEmpty() ? Lethe.OK : Lethe.NO;
  }
}
