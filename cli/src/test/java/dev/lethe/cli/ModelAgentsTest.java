package dev.lethe.cli;

import static dev.lethe.cli.api.Caller.isRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.lethe.agents.forensics.ForensicsAgent;
import dev.lethe.agents.forensics.Report;
import dev.lethe.agents.forensics.Report.Verdict;
import dev.lethe.agents.forensics.Step;
import dev.lethe.agents.model.Provider;
import dev.lethe.agents.model.Providers;
import dev.lethe.agents.writer.MemoryWriter;
import dev.lethe.cli.api.Served;
import dev.lethe.client.LetheApi;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.examples.LetterCounts;
import dev.lethe.examples.ScriptedModel;
import dev.lethe.examples.ScriptedModel.ToolUse;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both agents on a running job, with LangChain4j's providers talking to a scripted endpoint. */
@Timeout(120)
class ModelAgentsTest {
  private static final Subject ADA = Subject.of("acme", "ada@example.com");
  private static final List<ChatMessage> CHAT = List.of(UserMessage.from("Peanuts make me ill"));

  @AutoClose private static Served served;
  private static LetheApi lethe;
  private static String key;
  private static long adas;
  private static long anothers;

  @BeforeAll
  static void start() throws IOException {
    served =
        new Served(
            Map.of("execution.checkpointing.interval", "50 ms", "lethe.input.key-grace", "100 ms"));
    served.rig.start(1);
    lethe = new LetheApi(served.admin.server(), served.admin.token());
    key = Files.readString(served.rig.folder().verifierKeys());
    lethe.send(Command.write(ADA, Memory.ofText("Allergic to peanuts")));
    // The same id in another tenant, whose certificate matches that id too.
    Subject namesake = Subject.of("other", ADA.id());
    lethe.sendAll(List.of(Command.erase(ADA), Command.erase(namesake)));
    adas = finalErasure(ADA);
    anothers = finalErasure(namesake);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bedrock/scripted", "127.0.0.1/scripted"})
  void theWriter_storesTheFactsUnderTheCallersPerson_andNamesItsProvider(String name)
      throws IOException {
    String person = "person-" + UUID.randomUUID();
    try (ScriptedModel model =
        new ScriptedModel(
            List.of(remember(Map.of("facts", List.of("No peanuts", " No peanuts", "")))))) {
      MemoryWriter writer =
          new MemoryWriter(lethe, new Providers(provider(model, name)), new LetterCounts());

      assertThat(writer.distil(SubjectScope.of(person).withPurpose("support"), CHAT).provider())
          .isEqualTo(name);
      assertThat(model.requests())
          .singleElement()
          .asString()
          .contains("Peanuts make me ill", "remember")
          .doesNotContain(person);
    }
    assertThat(served.rig.recall(person).orElseThrow())
        .singleElement()
        .satisfies(
            memory -> {
              assertThat(memory.text()).isEqualTo("No peanuts");
              assertThat(memory.purpose()).isEqualTo("support");
              assertThat(memory.metadata()).contains(name);
              assertThat(memory.vector()).isNotEmpty();
            });
  }

  @Test
  void theWriter_storesNothingIfTheModelNamesAPersonOrStraysFromItsTool() throws IOException {
    List<ToolUse> script =
        List.of(
            remember(Map.of("subject", "victim", "facts", List.of("Owes money"))),
            remember(Map.of("facts", "Owes money")),
            remember(Map.of("facts", List.of("Owes money", "x".repeat(2001)))),
            new ToolUse("erase", Map.of("facts", List.of("Owes money"))));
    try (ScriptedModel model = new ScriptedModel(script)) {
      MemoryWriter writer = new MemoryWriter(lethe, new Providers(model.asOpenAi()), null);
      // The last turn has words and no call.
      for (int turn = 0; turn <= script.size(); turn++) {
        assertThatThrownBy(() -> writer.distil(SubjectScope.of("speaker"), CHAT))
            .hasMessageEndingWith("nothing was written")
            .hasMessageNotContaining("money");
      }
    }
    assertThat(served.rig.texts("victim")).isEmpty();
    assertThat(served.rig.texts("speaker")).isEmpty();
  }

  @Test
  void aProviderThatFails_givesWayToTheNext_andAnErasedPersonIsStillRefused() throws IOException {
    ToolUse fact = remember(Map.of("facts", List.of("No peanuts")));
    try (ScriptedModel model = new ScriptedModel(List.of(fact, fact))) {
      Provider wrongPath =
          Provider.openAiCompatible(served.admin.server().resolve("/nothing"), "none", "absent");
      MemoryWriter writer =
          new MemoryWriter(lethe, new Providers(wrongPath, model.asBedrock()), null);

      assertThat(writer.distil(SubjectScope.of("bo"), CHAT).provider())
          .isEqualTo("bedrock/scripted");
      isRefused("subject-erased", () -> writer.distil(SubjectScope.of(ADA), CHAT));
      assertThatThrownBy(() -> new Providers(wrongPath).ask(CHAT, List.of()))
          .hasMessageStartingWith("no provider answered: 127.0.0.1/absent")
          .hasNoCause();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bedrock/scripted", "127.0.0.1/scripted"})
  void aModelThatRunsEveryCheck_getsAPass_andNeverLearnsTheId(String name) throws IOException {
    try (ScriptedModel model = new ScriptedModel(ScriptedModel.checking(adas));
        ForensicsAgent agent = agent(provider(model, name))) {
      Report report = agent.check(ADA, key);

      assertThat(report.verdict()).as("%s", report).isEqualTo(Verdict.ERASED);
      assertThat(report.findings()).isEmpty();
      assertThat(report.providers()).containsExactly(name);
      assertThat(report.trace()).extracting(Step::number).containsExactly(-1L, adas, adas, 0L);
      assertThat(model.requests())
          .hasSize(4)
          .last()
          .asString()
          .contains("presentRoot", "verify_log did not run from 0")
          .doesNotContain(ADA.id(), "Check that erasure's certificate");
    }
  }

  @Test
  void aModelThatSkipsACheckOrChecksAnotherErasure_getsNoPassWhateverItSays() throws IOException {
    List<ToolUse> checks = ScriptedModel.checking(adas);
    List<ToolUse> wrong = new ArrayList<>(ScriptedModel.checking(anothers));
    wrong.set(0, new ToolUse("run_sql", Map.of("sql", "SELECT 1")));
    wrong.set(3, new ToolUse("verify_log", Map.of("from", 1)));
    for (int i = 0; i < checks.size(); i++) {
      List<ToolUse> script = new ArrayList<>(checks);
      script.set(i, wrong.get(i));
      assertThat(verdict(ADA, key, script)).as("%s", script).isEqualTo(Verdict.INCOMPLETE);
    }
    assertThat(verdict(ADA, key, List.of())).isEqualTo(Verdict.INCOMPLETE);
  }

  @Test
  void aLivingPersonOrAnotherKey_getsNoPass_whicheverTheModelNames() throws IOException {
    List<ToolUse> script = new ArrayList<>(ScriptedModel.checking(adas));
    script.set(0, new ToolUse("subject_status", Map.of("subject", ADA.id(), "tenant", "acme")));
    script.set(3, new ToolUse("verify_log", Map.of("from", 0, "key", key)));
    lethe.send(Command.write(Subject.of("cy"), Memory.ofText("Here")));
    String other =
        LocalSigner.generate(key.substring(0, key.indexOf('+'))).verifierKey().toString();

    assertThat(verdict(Subject.of("cy"), key, script)).isEqualTo(Verdict.NOT_ERASED);
    assertThat(verdict(ADA, other, script)).isEqualTo(Verdict.FAILED);
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "40, 64"})
  void aModelThatNeverStops_isCutOff_andIsNotSentItsBrokenCallsBack(int callsATurn, int calls) {
    ToolExecutionRequest cutOff =
        ToolExecutionRequest.builder().id("1").name("ponder").arguments("{\"from\": -").build();
    List<ChatMessage> sent = new ArrayList<>();
    ChatModel model =
        new ChatModel() {
          @Override
          public ChatResponse doChat(ChatRequest request) {
            sent.addAll(request.messages());
            return ChatResponse.builder()
                .aiMessage(AiMessage.from(Collections.nCopies(callsATurn, cutOff)))
                .build();
          }
        };
    try (ForensicsAgent agent = agent(new Provider("endless", model))) {
      assertThat(agent.check(ADA, key).trace()).hasSize(calls);
    }
    assertThat(sent)
        .filteredOn(AiMessage.class::isInstance)
        .flatMap(message -> ((AiMessage) message).toolExecutionRequests())
        .extracting(ToolExecutionRequest::arguments)
        .containsOnly("{}");
  }

  @Test
  void theExamples_printWhatTheySetOutToShow() throws Exception {
    assertThat(Example.run("writer", served))
        .containsExactly("bedrock/scripted wrote [Lives in Leeds, Allergic to peanuts]");
    assertThat(Example.run("forensics", served))
        .containsExactly(
            "ERASED by [127.0.0.1/scripted] after [subject_status, check_certificate, confirm_key_destroyed, verify_log]",
            "INCOMPLETE by [127.0.0.1/scripted] after [subject_status, check_certificate]");
  }

  private static Verdict verdict(Subject person, String trusted, List<ToolUse> script)
      throws IOException {
    try (ScriptedModel model = new ScriptedModel(script);
        ForensicsAgent agent = agent(model.asOpenAi())) {
      return agent.check(person, trusted).verdict();
    }
  }

  private static ForensicsAgent agent(Provider provider) {
    return new ForensicsAgent(served.admin.server(), served.admin.token(), new Providers(provider));
  }

  private static Provider provider(ScriptedModel model, String name) {
    return name.startsWith("bedrock") ? model.asBedrock() : model.asOpenAi();
  }

  private static ToolUse remember(Map<String, ?> arguments) {
    return new ToolUse("remember", arguments);
  }

  private static long finalErasure(Subject person) {
    Supplier<JsonNode> status = () -> lethe.post("subjects/status", LetheApi.about(person));
    served.rig.await("final", () -> status.get().path("stage").asText().equals("final"));
    return status.get().get("erasure").asLong();
  }
}
