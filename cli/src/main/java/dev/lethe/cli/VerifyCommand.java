package dev.lethe.cli;

import dev.lethe.cli.io.Input;
import dev.lethe.cli.io.Output;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Subject;
import dev.lethe.core.note.VerifierKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lethe verify}. */
@CommandLine.Command(
    name = "verify",
    header = "Check a certificate offline, and print its stage.",
    description =
        "Everything printed comes from entries that are proved to be in the signed log. Exits with 1 if a check fails.")
final class VerifyCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "CERT",
      arity = "1..*",
      description =
          "A certificate's file, or - for standard input. Of several, each line names its `file`.")
  List<Path> files;

  @Mixin KeyOption key;

  @Option(
      names = "--subject",
      paramLabel = "ID",
      description = "Also check that it is this person's.")
  @Nullable String subject;

  @Override
  public Integer call() throws IOException {
    List<VerifierKey> trusted = key.trusted();
    String id = subject == null ? null : Subject.of(subject).id();
    int status = Lethe.OK;
    for (Path file : files) {
      try (InputStream in = Input.open(file)) {
        Verdict verdict =
            Verifier.verify(
                Certificate.parse(in.readNBytes(Certificate.MAX_BYTES + 1)), trusted, id);
        print(file, out -> verdict.writeFields(out, id != null));
      } catch (IntegrityException e) {
        print(file, e::writeInvalid);
        status = Lethe.NO;
      }
    }
    return status;
  }

  private void print(Path file, Json.Fields fields) {
    Output.line(
        out -> {
          Output.optional(out, "file", files.size() > 1 ? file : null);
          fields.writeTo(out);
        });
  }
}
