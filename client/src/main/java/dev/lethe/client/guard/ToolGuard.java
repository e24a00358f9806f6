package dev.lethe.client.guard;

import dev.lethe.client.Refused;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Ruling;
import dev.lethe.core.command.Ruling.Verdict;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Stands between an agent and its tools. It logs every decision first, and refuses a call whose
 * decision it could not log.
 *
 * <pre>{@code
 * ToolGuard guard = new ToolGuard(lethe::send, Rules.DEFAULT.protecting(Path.of("/srv/data")));
 * Function<String, String> delete = guard.wrap("delete", files::delete);
 * }</pre>
 *
 * <p>It reads arguments, and is no sandbox. Thread-safe.
 */
public final class ToolGuard {
  /** The code of a refusal for want of a log entry. The others are those of {@link Verdict}. */
  public static final String NOT_LOGGED = "not-logged";

  private static final int MAX_SESSIONS = 10_000;

  private final Function<Command, Result> log;
  private final Rules rules;
  private final String ownSession = UUID.randomUUID().toString();

  /** By the hash of their names, the one that has been idle longest first. */
  private final Map<String, Session> sessions = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * Creates a guard.
   *
   * @param log sends a command to Lethe and waits for its result
   */
  public ToolGuard(Function<Command, Result> log, Rules rules) {
    this.log = log;
    this.rules = rules;
  }

  /** Guards a tool whose effect is undeclared. A call that may not go on throws {@link Refused}. */
  public <T, R> Function<T, R> wrap(String name, Function<T, R> tool) {
    return wrap(name, Effect.UNDECLARED, tool);
  }

  /** Guards a tool. All that one guard wraps are one session, so make a guard for each task. */
  public <T, R> Function<T, R> wrap(String name, Effect effect, Function<T, R> tool) {
    Ruling.checkAction("tool", name);
    return argument -> {
      Optional<Reason> refusal =
          check(ToolCall.here(ownSession, name, effect, Arguments.of(argument)));
      if (refusal.isPresent()) {
        throw new Refused(refusal.get().code(), refusal.get().message());
      }
      return tool.apply(argument);
    };
  }

  /** Decides a call and logs that. Returns why it may not go on, in words that a model can use. */
  public Optional<Reason> check(ToolCall call) {
    String session = Arguments.hash(call.session());
    // Only hashes leave this program, and the job digests those under the subject's key.
    String arguments = Arguments.hash(List.of(call.tool(), call.arguments()));
    Verdict verdict =
        session(session).count(HexFormat.fromHexDigitsToLong(arguments, 0, 16), rules);
    if (verdict == Verdict.ALLOWED) {
      verdict =
          call.arguments().isMissingNode()
              ? Verdict.UNREADABLE
              : Protection.judge(call, rules.protectedPaths());
    }
    Ruling ruling = new Ruling(call.tool(), verdict, arguments, session);
    return record(call.scope(), ruling).or(() -> refusal(ruling.verdict()));
  }

  private synchronized Session session(String hash) {
    Session session = sessions.computeIfAbsent(hash, unknown -> new Session());
    if (sessions.size() > MAX_SESSIONS) {
      sessions.remove(sessions.keySet().iterator().next());
    }
    return session;
  }

  /** Returns a refusal if the entry is not known to be in the log. */
  private Optional<Reason> record(SubjectScope scope, Ruling ruling) {
    String cause;
    try {
      Result result = log.apply(Command.decision(scope.subject(), ruling).withBasis(scope.basis()));
      if (result.outcome() == Outcome.APPLIED) {
        return Optional.empty();
      }
      cause = result.reason() == null ? result.outcome().wire() : result.reason().message();
    } catch (RuntimeException e) {
      // Only Lethe's own messages are known to be free of personal data.
      cause = e instanceof LetheException ? e.getMessage() : e.getClass().getSimpleName();
    }
    return Optional.of(new Reason(NOT_LOGGED, "the decision could not be logged: " + cause));
  }

  private Optional<Reason> refusal(Verdict verdict) {
    String message =
        switch (verdict) {
          case ALLOWED -> null;
          case PERSONAL_DATA -> "the call carries personal data";
          case OVER_BUDGET -> "this task has used its budget of " + rules.budget() + " tool calls";
          case LOOP -> "the same calls have been made " + rules.repeats() + " times in a row";
          case PROTECTED_PATH -> "the call could change a protected path";
          case UNREADABLE ->
              "the arguments are not well-formed JSON, have over "
                  + Protection.MAX_CHARACTERS
                  + " characters that could be paths, or name a path that cannot be resolved";
        };
    return Optional.ofNullable(message).map(words -> new Reason(verdict.wire(), words));
  }
}
