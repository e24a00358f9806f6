package dev.lethe.agents.model;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ToolChoice;
import dev.lethe.core.LetheException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Asks each provider in turn until one answers. Any of them may therefore see a request. */
public final class Providers {
  private final List<Provider> inOrder;

  /** What a model said, and the name of its provider. */
  public record Answer(String provider, AiMessage message) {
    @Override
    public String toString() {
      return "Answer[" + provider + "]";
    }
  }

  public Providers(Provider first, Provider... fallbacks) {
    inOrder = Stream.concat(Stream.of(first), Stream.of(fallbacks)).toList();
  }

  /** Asks for a call of one of the tools. The answer may be words all the same. */
  public Answer ask(List<ChatMessage> messages, List<ToolSpecification> tools) {
    StringJoiner failures = new StringJoiner(", ");
    for (Provider provider : inOrder) {
      try {
        return new Answer(provider.name(), insist(provider.model(), messages, tools));
      } catch (RuntimeException e) {
        // Not chained: a provider's error can quote the conversation.
        failures.add(provider.name() + " (" + e.getClass().getSimpleName() + ")");
      }
    }
    throw new LetheException("no provider answered: " + failures);
  }

  /** A small model chats unless a call is required, and some providers reject that requirement. */
  private static AiMessage insist(
      ChatModel model, List<ChatMessage> messages, List<ToolSpecification> tools) {
    ChatRequest.Builder request =
        ChatRequest.builder().messages(messages).toolSpecifications(tools);
    AiMessage unforced = model.chat(request.build()).aiMessage();
    if (unforced.hasToolExecutionRequests()) {
      return unforced;
    }
    try {
      return model.chat(request.toolChoice(ToolChoice.REQUIRED).build()).aiMessage();
    } catch (InvalidRequestException | UnsupportedFeatureException e) {
      return unforced;
    }
  }
}
