package dev.lethe.console.http;

import dev.lethe.client.SubjectScope;
import dev.lethe.client.guard.Effect;
import dev.lethe.client.guard.Rules;
import dev.lethe.client.guard.ToolCall;
import dev.lethe.client.guard.ToolGuard;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The tool guard, for agents in any language. The rules are the server's, and no caller's. */
public final class GuardRoutes {
  private final CommandRoutes commands;
  private final Rules rules;

  /** One for each token, so that none can spend or crowd out another's sessions. */
  private final Map<Token, ToolGuard> guards = new ConcurrentHashMap<>();

  public GuardRoutes(CommandRoutes commands, Rules rules) {
    this.commands = commands;
    this.rules = rules;
  }

  public List<Route> routes() {
    return List.of(Route.post("/v1/guard/check", Set.of(TokenRole.WRITE), this::check));
  }

  private void check(Exchange exchange) throws IOException {
    Body body =
        exchange.body("session", "tool", "arguments", "cwd", "readOnly", "pathArguments", "basis");
    Token token = exchange.token();
    Effect effect = new Effect(body.flag("readOnly"), body.strings("pathArguments"));
    ToolCall call =
        new ToolCall(
            body.identifier("session"),
            SubjectScope.of(token.subject(body, ToolCall.NOBODY))
                .withBasis(body.string("basis").orElse(Header.UNSPECIFIED)),
            body.identifier("tool"),
            effect,
            body.value("arguments"),
            effect.readOnly() ? Path.of("/") : folder(body.identifier("cwd")));
    Optional<Reason> refusal =
        guards.computeIfAbsent(token, first -> new ToolGuard(this::log, rules)).check(call);
    exchange.answer(
        out -> {
          out.writeBooleanField("allowed", refusal.isEmpty());
          if (refusal.isPresent()) {
            out.writeStringField("code", refusal.get().code());
            out.writeStringField("reason", refusal.get().message());
          }
        });
  }

  private static Path folder(String cwd) {
    try {
      if (cwd.startsWith("/") && cwd.length() <= Limits.ID_CHARACTERS) {
        return Path.of(cwd);
      }
    } catch (InvalidPathException e) {
      throw Problem.invalid("cwd", "has a character that the server's file names cannot");
    }
    throw Problem.invalid(
        "cwd", "must be an absolute path of at most " + Limits.ID_CHARACTERS + " characters");
  }

  private Result log(Command decision) {
    try {
      return commands.await(decision);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LetheException("the server is stopping", e);
    }
  }
}
