package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Subject;
import dev.lethe.core.note.VerifierKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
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
  @Parameters(paramLabel = "CERT", description = "The certificate's file.")
  Path file;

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
    Verdict verdict;
    try (InputStream in = Files.newInputStream(file)) {
      verdict =
          Verifier.verify(Certificate.parse(in.readNBytes(Certificate.MAX_BYTES + 1)), trusted, id);
    } catch (IntegrityException e) {
      return KeyOption.invalid(e);
    }
    Output.line(out -> verdict.writeFields(out, id != null));
    return Lethe.OK;
  }
}
