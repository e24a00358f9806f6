package dev.lethe.cli;

import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe verifier-keys}. */
@CommandLine.Command(
    name = "verifier-keys",
    header = "Print the keys that verify this log and its certificates, one a line.",
    description = "They are public. Give them to whoever will run `lethe verify`.")
final class VerifierKeysCommand implements Callable<Integer> {
  @Mixin Target target;

  @Override
  public Integer call() {
    try (Session session = target.open(Level.DATABASE)) {
      session.store().backends().verifierKeys().forEach(System.out::println);
      return Lethe.OK;
    }
  }
}
