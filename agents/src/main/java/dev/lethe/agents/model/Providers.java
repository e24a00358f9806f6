package dev.lethe.agents.model;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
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

  public Answer ask(List<ChatMessage> messages, List<ToolSpecification> tools) {
    ChatRequest request =
        ChatRequest.builder().messages(messages).toolSpecifications(tools).build();
    StringJoiner failures = new StringJoiner(", ");
    for (Provider provider : inOrder) {
      try {
        return new Answer(provider.name(), provider.model().chat(request).aiMessage());
      } catch (RuntimeException e) {
        // Not chained: a provider's error can quote the conversation.
        failures.add(provider.name() + " (" + e.getClass().getSimpleName() + ")");
      }
    }
    throw new LetheException("no provider answered: " + failures);
  }
}
