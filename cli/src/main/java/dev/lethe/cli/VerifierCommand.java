package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.console.pages.VerifierPage;
import dev.lethe.core.LetheException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code lethe verifier}. */
@CommandLine.Command(
    name = "verifier",
    header = "Write the web page that checks certificates offline.",
    description =
        "Its index.html works alone, opened as a file. Serve the whole folder over HTTPS, and phones can install it.")
final class VerifierCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  Path folder;

  @Override
  public Integer call() throws IOException {
    String[] present = folder.toFile().list();
    if (present != null && present.length > 0) {
      throw new LetheException(folder + " is not empty, and nothing is overwritten");
    }
    Path page = VerifierPage.writeTo(folder).toAbsolutePath();
    Output.line(out -> out.writeStringField("page", page.toString()));
    return Lethe.OK;
  }
}
