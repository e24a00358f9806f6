package dev.lethe.examples;

import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.AiServices;
import dev.lethe.agents.langchain4j.GuardedTools;
import dev.lethe.client.LetheApi;
import dev.lethe.client.guard.Rules;
import dev.lethe.client.guard.ToolGuard;
import java.net.URI;

/** The guard around a LangChain4j tool, whose model is stuck in a loop. */
final class GuardedAssistantExample {
  interface Assistant {
    String chat(String message);
  }

  /** The tools that the model may call. */
  public static final class Parcels {
    private int calls;

    @Tool("Says where a parcel is")
    public String track(@P(name = "number", value = "the parcel's number") String number) {
      calls++;
      return "Parcel " + number + " is on its way";
    }
  }

  /** Stands in for a model. It calls the tool until that fails, and then repeats the error. */
  private static final class StuckModel implements ChatModel {
    @Override
    public ChatResponse doChat(ChatRequest request) {
      AiMessage reply =
          request.messages().get(request.messages().size() - 1)
                      instanceof ToolExecutionResultMessage result
                  && Boolean.TRUE.equals(result.isError())
              ? AiMessage.from(result.text())
              : AiMessage.from(
                  ToolExecutionRequest.builder()
                      .name("track")
                      .arguments("{\"number\":\"7\"}")
                      .build());
      return ChatResponse.builder().aiMessage(reply).build();
    }
  }

  private GuardedAssistantExample() {}

  static void run(URI server, String token) {
    LetheApi lethe = new LetheApi(server, token);
    Parcels parcels = new Parcels();

    ToolGuard guard = new ToolGuard(lethe::send, Rules.DEFAULT.withRepeats(2));
    Assistant assistant =
        AiServices.builder(Assistant.class)
            .chatModel(new StuckModel())
            .tools(GuardedTools.of(guard, parcels))
            .build();

    System.out.println(assistant.chat("Where is my parcel?"));
    System.out.println("Calls that ran: " + parcels.calls);
  }
}
