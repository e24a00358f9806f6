package dev.lethe.examples;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import dev.lethe.agents.langchain4j.LetheChatMemoryStore;
import dev.lethe.client.LetheApi;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Command;
import java.net.URI;

/** A conversation that outlives its program, and not its person's erasure. */
final class ChatExample {
  private ChatExample() {}

  static void run(URI server, String token) {
    LetheApi lethe = new LetheApi(server, token);
    ChatMemoryStore store =
        new LetheChatMemoryStore(lethe, id -> SubjectScope.of(id.toString()).withBasis("contract"));
    String alice = Examples.someone();
    ChatMemory chat =
        MessageWindowChatMemory.builder().id(alice).maxMessages(20).chatMemoryStore(store).build();

    chat.add(UserMessage.from("I am allergic to peanuts."));
    chat.add(AiMessage.from("Then I will leave out the satay."));
    System.out.println("Messages: " + store.getMessages(alice).size());

    lethe.send(Command.erase(alice).withBasis("gdpr-17"));
    System.out.println("Messages after the erasure: " + chat.messages().size());
  }
}
