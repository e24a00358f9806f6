package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that says whose signature to trust. */
final class KeyOption {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "VKEY",
      description = "The log's verifier key, or a file of them such as log.vkey.")
  String key;

  List<VerifierKey> trusted() throws IOException {
    // A key has the form name+hash+base64. Anything else is meant as a file.
    boolean isText = key.chars().filter(c -> c == '+').count() >= 2 && !new File(key).exists();
    return VerifierKey.parseAll(isText ? key : PrivateFiles.readSecret(Path.of(key)));
  }

  /** Reports a check that failed. */
  static int invalid(IntegrityException failure) {
    Output.line(failure::writeInvalid);
    return Lethe.NO;
  }
}
