package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Target;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenFile;
import dev.lethe.console.access.TokenRole;
import dev.lethe.core.LetheException;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lethe token}. */
@CommandLine.Command(
    name = "token",
    header = "Create, list and revoke the HTTP API's tokens.",
    description = "Only their hashes are kept. Servers see a change with their next request.",
    subcommands = {
      TokenCommand.Create.class,
      TokenCommand.ListAll.class,
      TokenCommand.Revoke.class
    })
final class TokenCommand {
  /** {@code lethe token create}. */
  @CommandLine.Command(name = "create", header = "Create a token, and print it this once.")
  static final class Create implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "The program or post that will hold it.")
    String name;

    @Option(
        names = "--role",
        required = true,
        split = ",",
        paramLabel = "ROLE",
        description = "One or more of ${COMPLETION-CANDIDATES}.")
    Set<TokenRole> roles;

    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "Its tenant. Without it, the subjects that have none.")
    String tenant = "";

    @Option(names = "--all-tenants", description = "Let it act for every tenant.")
    boolean allTenants;

    @Mixin Target target;

    @Override
    public Integer call() throws IOException {
      if (allTenants && !tenant.isEmpty()) {
        throw new LetheException("give --tenant or --all-tenants, not both");
      }
      Token token = new Token(name, roles, allTenants ? null : tenant);
      String secret = new TokenFile(target.tokens()).create(token);
      Output.line(
          out -> {
            token.writeFields(out);
            out.writeStringField("token", secret);
          });
      return Lethe.OK;
    }
  }

  /** {@code lethe token list}. */
  @CommandLine.Command(name = "list", header = "List the tokens' names, roles and tenants.")
  static final class ListAll implements Callable<Integer> {
    @Mixin Target target;

    @Override
    public Integer call() {
      new TokenFile(target.tokens()).list().forEach(token -> Output.line(token::writeFields));
      return Lethe.OK;
    }
  }

  /** {@code lethe token revoke}. */
  @CommandLine.Command(name = "revoke", header = "Revoke a token. Exits with 1 if there is none.")
  static final class Revoke implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "The token's name.")
    String name;

    @Mixin Target target;

    @Override
    public Integer call() throws IOException {
      boolean found = new TokenFile(target.tokens()).revoke(name);
      Output.note(found ? "Revoked." : "There is no token of that name.");
      return found ? Lethe.OK : Lethe.NO;
    }
  }
}
