package dev.lethe.examples;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.agents.forensics.ForensicsAgent;
import dev.lethe.agents.forensics.Report;
import dev.lethe.agents.forensics.Step;
import dev.lethe.agents.model.Providers;
import dev.lethe.client.LetheApi;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Two scripted models say that an erasure holds. Only the one that ran the checks gets a pass. */
final class ForensicsExample {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private ForensicsExample() {}

  static void run(URI server, String token) throws IOException, InterruptedException {
    LetheApi lethe = new LetheApi(server, token);
    Subject alice = Subject.of(Examples.someone());
    lethe.send(Command.write(alice, Memory.ofText("Allergic to peanuts")));
    lethe.send(Command.erase(alice).withBasis("gdpr-17"));
    List<ScriptedModel.ToolUse> checks = ScriptedModel.checking(awaitFinal(lethe, alice));

    for (List<ScriptedModel.ToolUse> script : List.of(checks, checks.subList(0, 2))) {
      try (ScriptedModel model = new ScriptedModel(script);
          ForensicsAgent agent =
              new ForensicsAgent(server, token, new Providers(model.asOpenAi()))) {
        Report report = agent.check(alice, null);
        System.out.println(
            report.verdict()
                + " by "
                + report.providers()
                + " after "
                + report.trace().stream().map(Step::tool).toList());
      }
    }
  }

  private static long awaitFinal(LetheApi lethe, Subject person) throws InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      JsonNode status = lethe.post("subjects/status", LetheApi.about(person));
      if (status.path("stage").asText().equals("final") || Instant.now().isAfter(deadline)) {
        return status.path("erasure").asLong();
      }
      Thread.sleep(200);
    }
  }
}
