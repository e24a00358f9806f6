package dev.lethe.cli.api;

import static dev.langchain4j.store.embedding.filter.MetadataFilterBuilder.metadataKey;
import static dev.lethe.cli.api.Caller.isRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.document.Metadata;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.store.embedding.EmbeddingMatch;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.embedding.EmbeddingStoreWithFilteringIT;
import dev.langchain4j.store.embedding.EmbeddingStoreWithRemovalIT;
import dev.langchain4j.store.embedding.filter.Filter;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import dev.lethe.agents.langchain4j.LetheChatMemoryStore;
import dev.lethe.agents.langchain4j.LetheEmbeddingStore;
import dev.lethe.cli.Example;
import dev.lethe.client.LetheApi;
import dev.lethe.client.SubjectScope;
import dev.lethe.client.guard.Rules;
import dev.lethe.client.guard.ToolGuard;
import dev.lethe.console.access.TokenRole;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.examples.LetterCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What agents link, and the examples, on one running job. Each test has subjects of its own. */
@Timeout(120)
class AgentsTest {
  private static final Embedding EAST = Embedding.from(new float[] {1, 0});

  @TempDir static Path files;

  @AutoClose private static Served served;
  private static LetheApi lethe;

  private final SubjectScope person = SubjectScope.of("person-" + UUID.randomUUID());
  private final EmbeddingStore<TextSegment> store = new LetheEmbeddingStore(lethe, person);
  private final ChatMemoryStore chats = new LetheChatMemoryStore(lethe, id -> person);

  @BeforeAll
  static void start() throws IOException {
    Files.createSymbolicLink(files.resolve("door"), files.resolve("kept"));
    served =
        new Served(
            Map.of(
                "execution.checkpointing.interval", "25 ms",
                "lethe.log.anchor-interval", "20 ms",
                "lethe.keyring.rotation-interval", "1 h",
                "lethe.api.guard.budget", "4",
                "lethe.api.guard.protected-paths", files.resolve("kept").toString()));
    served.rig.start(1);
    lethe = new LetheApi(served.admin.server(), served.admin.token());
  }

  /** LangChain4j's own tests of adding, searching, metadata and filters. */
  @Nested
  class TheirFilteringSuite extends EmbeddingStoreWithFilteringIT {
    @Override
    protected EmbeddingStore<TextSegment> embeddingStore() {
      return store;
    }

    @Override
    protected EmbeddingModel embeddingModel() {
      return new LetterCounts();
    }

    @Override
    protected boolean supportsContains() {
      return true;
    }
  }

  /** LangChain4j's own tests of removal. */
  @Nested
  class TheirRemovalSuite extends EmbeddingStoreWithRemovalIT {
    @Override
    protected EmbeddingStore<TextSegment> embeddingStore() {
      return store;
    }

    @Override
    protected EmbeddingModel embeddingModel() {
      return new LetterCounts();
    }
  }

  private List<EmbeddingMatch<TextSegment>> search(int count, Filter filter) {
    return store.search(new EmbeddingSearchRequest(EAST, count, 0.0, filter)).matches();
  }

  @Test
  void aSearchThatReachesPastTheServersThousand_isStillExact() {
    List<Integer> all = IntStream.range(0, 1100).boxed().toList();
    store.addAll(
        all.stream().map(String::valueOf).toList(),
        all.stream().map(n -> Embedding.from(new float[] {1000, n})).toList(),
        all.stream().map(n -> TextSegment.from("x", new Metadata().put("n", n))).toList());
    lethe.send(person.write(Memory.ofEmbedding(1, 0).withModel("another")));

    assertThat(search(2, metadataKey("n").isGreaterThan(1090)))
        .extracting(EmbeddingMatch::embeddingId)
        .containsExactly("1091", "1092");
    assertThat(search(5000, null))
        .extracting(match -> Integer.valueOf(match.embeddingId()))
        .isEqualTo(all);
  }

  @Test
  void anotherProducersMemory_isFound_butCannotBeRemovedWithoutAnId() {
    lethe.send(
        person.write(
            Memory.ofText("x")
                .withEmbedding(1, 0)
                .withMetadata("{\"a\":[1],\"b\":null,\"\":1,\"c\":\"secret\"}")));

    assertThat(search(1, null).get(0).embedded().metadata().toMap())
        .isEqualTo(Map.of("a", "[1]", "c", "secret"));
    assertThat(search(1, metadataKey("a").isEqualTo("[1]").and(metadataKey("c").isIn("secret"))))
        .hasSize(1);
    assertThatThrownBy(() -> search(1, metadataKey("c").isGreaterThan(1)))
        .hasMessage("the filter compares a key with a value of another type")
        .hasNoCause();
    isRefused("no-id", store::removeAll);
  }

  @Test
  void aConversation_comesBackWhole_survivesTheVectorsRemoval_andIsDeletedByForget() {
    ToolExecutionRequest call =
        ToolExecutionRequest.builder().id("1").name("track").arguments("{}").build();
    List<ChatMessage> messages =
        List.of(
            SystemMessage.from("Be brief"),
            UserMessage.from("Zoë \"says\"\n😀"),
            AiMessage.from(call),
            ToolExecutionResultMessage.from(call, "done"));
    int forgotten = served.rig.entries(Entry.ErasedPart.class).size();
    chats.updateMessages(1, messages.subList(0, 1));
    chats.updateMessages(1, messages);
    store.add(EAST);
    store.removeAll();

    assertThat(chats.getMessages(1)).isEqualTo(messages);
    assertThat(chats.getMessages(2)).isEmpty();
    chats.deleteMessages(1);
    assertThat(served.rig.texts(person.subject().id())).isEmpty();
    assertThat(served.rig.entries(Entry.ErasedPart.class)).hasSize(forgotten + 2);
    chats.updateMessages(1, messages.subList(1, 2));
    assertThat(chats.getMessages(1)).isEqualTo(messages.subList(1, 2));

    lethe.send(person.write(Memory.ofText("[]").withId("chat:2")));
    assertThatThrownBy(() -> chats.getMessages(2)).isInstanceOf(IntegrityException.class);
  }

  @Test
  void whatLetheWillNotDo_isThrown_andNeverTakenForDone() {
    isRefused("untraced", () -> new LetheEmbeddingStore(lethe).add(EAST));
    isRefused("untraced", () -> new LetheChatMemoryStore(lethe).getMessages(1));
    isRefused(
        "unknown-basis", () -> lethe.send(person.withBasis("whim").write(Memory.ofText("x"))));
    Caller writer = served.caller("", TokenRole.WRITE);
    LetheApi mayNotErase = new LetheApi(writer.server(), writer.token());
    isRefused("wrong-role", () -> new LetheEmbeddingStore(mayNotErase, person).remove("m"));

    store.add("m", EAST);
    lethe.send(Command.order(Verb.HOLD, person.subject()).withId("case"));
    isRefused("deferred", () -> store.remove("m"));
    lethe.send(Command.order(Verb.RESTRICT, person.subject()));
    isRefused("restricted", () -> chats.getMessages(1));

    lethe.send(Command.order(Verb.RELEASE, person.subject()).withId("case"));
    lethe.send(Command.erase(person.subject()));
    isRefused("subject-erased", () -> store.add(EAST));
  }

  @Test
  void decisions_areLoggedUnderDigestsThatDieWithThePerson() {
    Function<String, String> tool =
        new ToolGuard(lethe::send, Rules.DEFAULT.withRepeats(1)).wrap("digested", text -> text);
    person.withBasis("contract").get(() -> tool.apply("peanuts"));
    isRefused("loop", () -> person.get(() -> tool.apply("peanuts")));
    person.get(() -> tool.apply("almonds"));
    lethe.send(Command.erase(person.subject()));
    isRefused("not-logged", () -> person.get(() -> tool.apply("cashews")));
    lethe.send(Command.reopen(person.subject()));
    person.get(() -> tool.apply("peanuts"));

    List<Entry.Ruled> log = decisions("digested");
    assertThat(log)
        .extracting(Entry.Ruled::verdict)
        .containsExactly("allowed", "loop", "allowed", "allowed");
    Entry.Ruled first = log.get(0);
    assertThat(first.basis()).isEqualTo("contract");
    assertThat(log)
        .extracting(entry -> Arrays.equals(entry.arguments(), first.arguments()))
        .containsExactly(true, true, false, false);
    assertThat(log)
        .extracting(entry -> Arrays.equals(entry.session(), first.session()))
        .containsExactly(true, true, true, false);
    assertThat(log.get(3).subject()).isNotEqualTo(first.subject());
  }

  private static List<Entry.Ruled> decisions(String tool) {
    return served.rig.entries(Entry.Ruled.class).stream()
        .filter(entry -> entry.action().equals(tool))
        .toList();
  }

  private static Caller.Reply check(Caller caller, String more) {
    return caller.post("/v1/guard/check", "{'session':'s','tool':'over-http'," + more + "}");
  }

  private static String verdict(Caller caller, String more) {
    JsonNode answer = check(caller, "'cwd':'" + files + "'," + more).ok();
    assertThat(answer.get("allowed").asBoolean()).isNotEqualTo(answer.has("code"));
    return answer.path("code").asText("allowed");
  }

  @Test
  void theHttpCheck_appliesTheServersRules_toEachTokensSessions() {
    Caller agent = served.caller("acme", TokenRole.WRITE);
    Caller other = served.caller("acme", TokenRole.WRITE);
    String copy = "'arguments':{'from':'door/a','to':'b'}";

    List<String> verdicts =
        List.of(
            verdict(agent, copy),
            verdict(agent, copy + ",'pathArguments':['to']"),
            verdict(agent, copy + ",'readOnly':true,'subject':'ann'"),
            verdict(agent, copy + ",'readOnly':true"),
            verdict(agent, "'arguments':{}"),
            verdict(other, "'arguments':{}"));

    assertThat(verdicts)
        .containsExactly("protected-path", "allowed", "allowed", "loop", "over-budget", "allowed");
    assertThat(verdict(other, "'arguments':[],'basis':'whim'")).isEqualTo("not-logged");
    assertThat(decisions("over-http")).extracting(Entry.Ruled::verdict).isEqualTo(verdicts);
    check(other, copy).isProblem(400, "missing-field");
    check(other, copy + ",'cwd':'here'").isProblem(400, "invalid-field");
    check(other, copy + ",'budget':9").isProblem(400, "unknown-field");
    check(other, copy + ",'readOnly':true,'tenant':'else'").isProblem(403, "wrong-tenant");
  }

  static Stream<Object[]> examples() {
    String allowed = "{\"allowed\":true}";
    return Stream.of(
        new Object[] {
          "embeddings",
          List.of("Alice: [Allergic to peanuts]", "Someone else: []", "Alice, erased: []")
        },
        new Object[] {"chat", List.of("Messages: 2", "Messages after the erasure: 0")},
        new Object[] {"scope", List.of("In a scope: stored", "Outside one: untraced")},
        new Object[] {
          "guard", List.of("drafts/old.txt: deleted", "drafts/../records/2027.db: protected-path")
        },
        new Object[] {
          "guard-langchain4j",
          List.of(
              "Refused (loop): the same calls have been made 2 times in a row", "Calls that ran: 2")
        },
        new Object[] {
          "guard-http",
          List.of(
              allowed,
              allowed,
              allowed,
              "{\"allowed\":false,\"code\":\"loop\","
                  + "\"reason\":\"the same calls have been made 3 times in a row\"}")
        });
  }

  @ParameterizedTest
  @MethodSource("examples")
  void anExample_printsWhatItSetsOutToShow(String name, List<String> lines) throws Exception {
    assertThat(Example.run(name, served)).isEqualTo(lines);
  }
}
