package dev.lethe.client.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.client.Refused;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The guard's decisions, with a list for a log. No tool here touches a file. */
class ToolGuardTest {
  @TempDir static Path root;

  private final List<Command.Ruled> logged = new ArrayList<>();

  @BeforeAll
  static void layOut() throws IOException {
    Files.createDirectories(root.resolve("srv/data/inner"));
    Files.createDirectories(root.resolve("work/sub"));
    Files.createDirectories(root.resolve("srv/app/bin"));
    Files.createDirectories(root.resolve("app"));
    Files.createDirectories(root.resolve("releases/one"));
    Files.createFile(root.resolve("work/file"));
    Map<String, String> links =
        Map.of(
            "work/door", "../srv/data",
            "work/deep", root + "/srv/data/inner",
            "work/chain", "door",
            "work/dangling", "../srv/data/new/file",
            "work/away", "../releases/one",
            "work/loop", "loop",
            "work/harmless", "sub",
            "srv/data/out", "../../work/sub",
            "app/current", "../releases/one");
    for (Map.Entry<String, String> link : links.entrySet()) {
      Files.createSymbolicLink(root.resolve(link.getKey()), Path.of(link.getValue()));
    }
  }

  private Result log(Command command) {
    logged.add((Command.Ruled) CommandParser.parse(CommandWriter.toJson(command)));
    return Result.of(new Position("commands", 0, 0), null, Outcome.APPLIED);
  }

  private static Rules protecting() {
    return Rules.DEFAULT.protecting(
        root.resolve("srv/data"),
        root.resolve("work/my keys"),
        root.resolve("app/current/conf"),
        Path.of("~/.lethe-guard-test"));
  }

  private String ask(ToolGuard guard, String session, Effect effect, JsonNode arguments) {
    ToolCall call =
        new ToolCall(
            session, SubjectScope.of("alice"), "tool", effect, arguments, root.resolve("work"));
    String code = guard.check(call).map(Reason::code).orElse("allowed");
    assertThat(logged.get(logged.size() - 1).ruling().verdict().wire()).isEqualTo(code);
    return code;
  }

  private String ask(Effect effect, String json) {
    JsonNode arguments = Arguments.parse(json.replace('\'', '"'));
    return ask(new ToolGuard(this::log, protecting()), "s", effect, arguments);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          ROOT/srv/data                      | protected-path
          ../srv/data/not/yet                | protected-path
          ../srv                             | protected-path
          .                                  | protected-path
          ROOT//srv/./DATA/                  | protected-path
          nowhere/../../srv/data/x           | protected-path
          nowhere/../door/x                  | protected-path
          chain/new/file                     | protected-path
          dangling                           | protected-path
          deep/../x                          | protected-path
          away/../door/x                     | protected-path
          ../srv/data/out                    | protected-path
          ../releases/one/conf/x             | protected-path
          ../app                             | protected-path
          my keys/id                         | protected-path
          rm -rf "my keys"                   | protected-path
          rm my\\ keys                       | protected-path
          echo x>door/y; true                | protected-path
          sh -c 'rm door/x'                  | protected-path
          dd of=../srv/data/disk             | protected-path
          rm -r ../srv/d*                    | protected-path
          rm -r ../srv/{tmp,data}            | protected-path
          rm door/*.db                       | protected-path
          rm ~/.lethe-guard-test/x           | protected-path
          rm "$HOME"/.lethe-guard-test       | protected-path
          file://localhostROOT/srv/d%61ta/5% | protected-path
          cd ROOT/srv/app && rm -r ../data   | protected-path
          cd ../srv/app; cd bin; rm ../../d* | protected-path
          7z x -o../srv/data; true           | protected-path
          cd ../srv/app && rm -r bin ../tmp  | allowed
          loop/x                             | unreadable
          ../srv/database                    | allowed
          ../srv/data/../other               | allowed
          harmless/new                       | allowed
          file/below                         | allowed
          ../app/current/logs                | allowed
          rm *.tmp sub/*                     | allowed
          How are you? See https://a.example/ | allowed
          """)
  void anUndeclaredTool_isJudgedByWhereItsArgumentLeads(String argument, String expected) {
    JsonNode arguments =
        Arguments.of(Map.of("x", List.of(argument.replace("ROOT", root.toString()))));

    assertThat(ask(new ToolGuard(this::log, protecting()), "s", Effect.UNDECLARED, arguments))
        .isEqualTo(expected);
  }

  @Test
  void aDeclaredEffect_narrowsWhatIsLookedAt_unlessItNamesAMissingArgument() {
    String copy = "{'from':'door/x','to':'sub/x'}";

    assertThat(ask(Effect.READ_ONLY, copy)).isEqualTo("allowed");
    assertThat(ask(Effect.changing("to"), copy)).isEqualTo("allowed");
    assertThat(ask(Effect.changing("from", "to"), copy)).isEqualTo("protected-path");
    assertThat(ask(Effect.changing("too"), copy)).isEqualTo("protected-path");
    assertThat(ask(Effect.UNDECLARED, "{'files':{'door/x':1}}")).isEqualTo("protected-path");
  }

  @Test
  void aPath_isAlsoReadFromTheFolderThatAnotherArgumentNames() {
    String app = ",'dir':'../srv/app'}";
    String bin = ",'dir':'" + root + "/srv/app/bin'}";

    assertThat(ask(Effect.UNDECLARED, "{'a':'../data/x'" + app)).isEqualTo("protected-path");
    assertThat(ask(Effect.UNDECLARED, "{'a':'../../data'" + bin)).isEqualTo("protected-path");
    assertThat(ask(Effect.UNDECLARED, "{'a':'../data/x'" + bin)).isEqualTo("allowed");
  }

  @Test
  void aFunctionsArgument_mayHoldDatesOptionalsAndListsInBraces() {
    record Purge(LocalDate before, Optional<String> what) {}
    Function<Purge, String> tool =
        new ToolGuard(this::log, Rules.DEFAULT.protecting(root.resolve("srv/data")))
            .wrap("purge", purge -> "ran");
    LocalDate day = LocalDate.of(2027, 1, 2);

    assertThat(tool.apply(new Purge(day, Optional.empty()))).isEqualTo("ran");
    assertThatThrownBy(() -> tool.apply(new Purge(day, Optional.of("{" + root + "/srv/data,x}"))))
        .hasMessageContaining("protected path");
  }

  @Test
  void argumentsThatCannotBeJudged_areRefused_andLongOnesWithinTheLimitAreJudged() {
    for (String json :
        List.of(
            "{'a':",
            "'{}'",
            "{'a':'sub','a':'door'}",
            "{}{}",
            "{'a':" + "[".repeat(999) + "]".repeat(999) + "}",
            "{'a':'sub\\u0000'}",
            "{'a':'" + "x".repeat(70_000) + "'}")) {
      assertThat(ask(Effect.UNDECLARED, json)).isEqualTo("unreadable");
    }
    assertThat(ask(Effect.READ_ONLY, "{'a':'\\ud800x'}")).isEqualTo("allowed");
    assertThat(ask(Effect.UNDECLARED, "")).isEqualTo("allowed");
    assertThat(ask(Effect.UNDECLARED, "{'a':'" + "x".repeat(65_000) + "'}")).isEqualTo("allowed");
    assertThat(ask(Effect.UNDECLARED, "{'a':'" + "n/".repeat(3000) + "../".repeat(3000) + "door'}"))
        .isEqualTo("protected-path");
  }

  @ParameterizedTest
  @CsvSource({
    "aaaaab, ...LL.",
    "abababababc, .......LLL.",
    "abcabcabcabc, ...........L",
    "atbtctdtet, ..........",
    "abcdefghijklmn, ............BB"
  })
  void callsInARow_areRefusedOnceTheyLoopOrPassTheBudget(String calls, String expected) {
    ToolGuard guard = new ToolGuard(this::log, Rules.DEFAULT.withBudget(12));
    Map<String, String> signs = Map.of("allowed", ".", "loop", "L", "over-budget", "B");

    assertThat(
            calls
                .chars()
                .mapToObj(c -> signs.get(ask(guard, "s", Effect.READ_ONLY, Arguments.of(c))))
                .collect(Collectors.joining()))
        .isEqualTo(expected);
  }

  @Test
  void theSameArgumentsInAnotherOrder_areTheSameCall_butOnlyInTheirSession() {
    ToolGuard guard = new ToolGuard(this::log, Rules.DEFAULT.withRepeats(1));
    JsonNode first = Arguments.parse("{\"a\":1,\"b\":{\"c\":2,\"d\":3}}");
    JsonNode again = Arguments.parse("{\"b\":{\"d\":3, \"c\":2}, \"a\":1}");

    assertThat(ask(guard, "one", Effect.READ_ONLY, first)).isEqualTo("allowed");
    assertThat(ask(guard, "two", Effect.READ_ONLY, again)).isEqualTo("allowed");
    assertThat(ask(guard, "one", Effect.READ_ONLY, again)).isEqualTo("loop");
  }

  @Test
  void callsOnManyThreads_shareOneBudget() {
    Result applied = Result.of(new Position("commands", 0, 0), null, Outcome.APPLIED);
    ToolGuard guard = new ToolGuard(command -> applied, Rules.DEFAULT);

    assertThat(
            IntStream.range(0, 1000)
                .parallel()
                .mapToObj(n -> ToolCall.here("s", "tool", Effect.READ_ONLY, Arguments.of(n)))
                .filter(call -> guard.check(call).isEmpty()))
        .hasSize(100);
  }

  @Test
  void aWrappedFunction_runsOnlyOnceItsDecisionIsLogged_andSeesThroughPathsAndRecords() {
    record Move(Path from, File to) {}
    Function<Object, Integer> tool =
        new ToolGuard(this::log, protecting()).wrap("move", argument -> logged.size());
    Path free = root.resolve("work/sub");
    Path kept = root.resolve("work/my keys");

    assertThat(SubjectScope.of("bob").get(() -> tool.apply(new Move(free, free.toFile())))).isOne();
    for (Object argument :
        List.of(new Move(kept, free.toFile()), new Move(free, kept.toFile()), new Object())) {
      assertThatThrownBy(() -> tool.apply(argument)).isInstanceOf(Refused.class);
    }
    assertThat(logged)
        .extracting(entry -> entry.header().subject().id() + " " + entry.ruling().verdict().wire())
        .containsExactly(
            "bob allowed",
            "lethe:nobody protected-path",
            "lethe:nobody protected-path",
            "lethe:nobody unreadable");
  }

  @Test
  void aDecisionThatIsNotLogged_isARefusal() {
    List<Function<Command, Result>> logs =
        List.of(
            command -> Result.of(new Position("commands", 0, 0), null, Outcome.REFUSED),
            command -> {
              throw new IllegalStateException("alice");
            });
    List<String> ran = new ArrayList<>();
    for (Function<Command, Result> log : logs) {
      Function<String, Boolean> tool = new ToolGuard(log, Rules.DEFAULT).wrap("tool", ran::add);
      assertThatThrownBy(() -> tool.apply("x"))
          .hasMessageNotContaining("alice")
          .isInstanceOfSatisfying(Refused.class, e -> assertThat(e.code()).isEqualTo("not-logged"));
    }
    assertThat(ran).isEmpty();
  }
}
