package dev.lethe.agents.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import dev.lethe.client.LetheApi;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Keeps each conversation as one memory of the person whom it is with.
 *
 * <p>The token needs the roles {@code write} and {@code read}, and {@code erase} to delete.
 */
public final class LetheChatMemoryStore implements ChatMemoryStore {
  private static final String FORMAT = "langchain4j-messages/1";

  private final Function<Object, Shelf> shelf;

  /** Serves whoever is in {@link SubjectScope scope} at each call, and refuses one outside any. */
  public LetheChatMemoryStore(LetheApi lethe) {
    this(lethe, memoryId -> SubjectScope.require());
  }

  /**
   * Needs no scope on the thread, which suits streaming models.
   *
   * @param owner says whose conversation a memory id names
   */
  public LetheChatMemoryStore(LetheApi lethe, Function<Object, SubjectScope> owner) {
    this.shelf = memoryId -> new Shelf(lethe, owner.apply(memoryId));
  }

  @Override
  public List<ChatMessage> getMessages(Object memoryId) {
    return shelf
        .apply(memoryId)
        .get(id(memoryId))
        .map(LetheChatMemoryStore::messages)
        .orElseGet(ArrayList::new);
  }

  @Override
  public void updateMessages(Object memoryId, List<ChatMessage> messages) {
    Memory conversation =
        Memory.ofText(ChatMessageSerializer.messagesToJson(messages))
            .withMetadata("{\"format\":\"" + FORMAT + "\"}")
            .withId(id(memoryId));
    shelf.apply(memoryId).store(List.of(conversation));
  }

  @Override
  public void deleteMessages(Object memoryId) {
    shelf.apply(memoryId).forget(List.of(id(memoryId)));
  }

  private static String id(Object memoryId) {
    return "chat:" + memoryId;
  }

  private static List<ChatMessage> messages(JsonNode memory) {
    if (!memory.at("/metadata/format").asText().equals(FORMAT)) {
      throw new IntegrityException("the conversation's memory is not in the format " + FORMAT);
    }
    try {
      return ChatMessageDeserializer.messagesFromJson(memory.path("text").asText());
    } catch (RuntimeException e) {
      // Not chained: the parser's message quotes the conversation.
      throw new IntegrityException("this release of LangChain4j cannot read the conversation");
    }
  }
}
