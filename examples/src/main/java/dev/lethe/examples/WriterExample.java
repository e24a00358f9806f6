package dev.lethe.examples;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.lethe.agents.model.Providers;
import dev.lethe.agents.writer.MemoryWriter;
import dev.lethe.client.LetheApi;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Memory;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** A conversation becomes memories. A script stands in for the model. */
final class WriterExample {
  private WriterExample() {}

  static void run(URI server, String token) throws IOException {
    List<ChatMessage> conversation =
        List.of(
            UserMessage.from("Hello! Find me dinner near home, in Leeds. Peanuts make me ill."),
            AiMessage.from("Then I will leave out the satay."));
    Map<String, ?> facts = Map.of("facts", List.of("Lives in Leeds", "Allergic to peanuts"));

    try (ScriptedModel model =
        new ScriptedModel(List.of(new ScriptedModel.ToolUse("remember", facts)))) {
      MemoryWriter writer =
          new MemoryWriter(
              new LetheApi(server, token), new Providers(model.asBedrock()), new LetterCounts());
      MemoryWriter.Written written =
          writer.distil(SubjectScope.of(Examples.someone()).withBasis("consent"), conversation);
      System.out.println(
          written.provider() + " wrote " + written.memories().stream().map(Memory::text).toList());
    }
  }
}
