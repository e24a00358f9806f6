package dev.lethe.agents.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ToolChoice;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ProvidersTest {
  private static final AiMessage WORDS = AiMessage.from("Yes.");
  private static final AiMessage CALL =
      AiMessage.from(ToolExecutionRequest.builder().name("tool").arguments("{}").build());

  @Test
  void aModelThatAnswersInWords_isAskedAgainWithACallRequired() {
    assertThat(askAModelThatChatsUnlessRequired(() -> CALL)).isEqualTo(CALL);
  }

  @Test
  void aProviderThatRejectsTheRequirement_hasStillAnswered() {
    assertThat(
            askAModelThatChatsUnlessRequired(
                () -> {
                  throw new InvalidRequestException("tool_choice is not supported");
                }))
        .isEqualTo(WORDS);
  }

  private static AiMessage askAModelThatChatsUnlessRequired(Supplier<AiMessage> whenRequired) {
    ChatModel model =
        new ChatModel() {
          @Override
          public ChatResponse doChat(ChatRequest request) {
            return ChatResponse.builder()
                .aiMessage(request.toolChoice() == ToolChoice.REQUIRED ? whenRequired.get() : WORDS)
                .build();
          }
        };
    return new Providers(new Provider("small", model))
        .ask(
            List.of(UserMessage.from("Check")),
            List.of(ToolSpecification.builder().name("tool").build()))
        .message();
  }
}
