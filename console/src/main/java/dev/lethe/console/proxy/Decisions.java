package dev.lethe.console.proxy;

import dev.lethe.client.LetheClient;
import dev.lethe.client.guard.ToolCall;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Ruling;
import dev.lethe.core.command.Subject;
import dev.lethe.store.Backends;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what became of each request to a restricted host, and nothing that the request said. */
final class Decisions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Decisions.class);
  private static final Subject NOBODY = Subject.of(ToolCall.NOBODY);
  private static final int MAX_ACTION_CHARACTERS = 128;

  private final LetheClient client;

  Decisions(Backends backends) {
    client = new LetheClient(backends.kafka(), backends.policy().topics());
  }

  void allowed(String rule) {
    log(rule, Ruling.Verdict.ALLOWED, "allowed");
  }

  void refused(String rule, Problem why) {
    log(
        rule,
        Refusal.foundData(why) ? Ruling.Verdict.PERSONAL_DATA : Ruling.Verdict.UNREADABLE,
        why.code());
  }

  @Override
  public void close() {
    client.close(Duration.ofSeconds(5));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A request does not wait for a checkpoint.
  private void log(String rule, Ruling.Verdict verdict, String outcome) {
    LOG.info("Proxy request: host={} outcome={}", rule, outcome);
    String name = "proxy." + rule.replaceAll("[*:]", "_");
    String action = name.substring(0, Math.min(name.length(), MAX_ACTION_CHARACTERS));
    client
        .send(Command.decision(NOBODY, new Ruling(action, verdict, null, null)))
        .whenComplete(
            (result, failure) -> {
              if (failure != null || result.outcome() != Outcome.APPLIED) {
                LOG.warn("The job has not logged a decision: host={} outcome={}", rule, outcome);
              }
            });
  }
}
