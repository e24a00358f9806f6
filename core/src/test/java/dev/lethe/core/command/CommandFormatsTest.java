package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.IntegrityException;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Stored memories, results, and the examples in docs/commands.md. */
class CommandFormatsTest {
  private static final Position AT = new Position("lethe.commands", 1, 17);
  private static final byte[] MEMORY_V1 =
      HexFormat.of()
          .parseHex(
              "013f"
                  + "000000016d"
                  + "00000002c3a9"
                  + "000000040000803f"
                  + "000000027b7d"
                  + "0000000170"
                  + "0000000165");

  private static String page;

  @BeforeAll
  static void readPage() throws IOException {
    page = Files.readString(Path.of("../docs/commands.md"));
  }

  @Test
  void memoryOfVersionOneKeepsItsBytes() {
    Memory memory = new Memory("m", "é", null, "{}", "p", "e").withEmbedding(1);

    assertThat(memory.encode()).isEqualTo(MEMORY_V1);
    assertThat(Memory.decode(MEMORY_V1)).isEqualTo(memory);
    assertThat(memory.vector()).containsExactly(1);
  }

  @Test
  void memoryOfAnotherVersionOrLengthIsRefused() {
    assertThatThrownBy(() -> Memory.decode(new byte[] {2, 0})).hasMessageContaining("version 2");
    for (int length = 0; length < MEMORY_V1.length + 2; length++) {
      byte[] bytes = Arrays.copyOf(MEMORY_V1, length);
      if (length != MEMORY_V1.length) {
        assertThatThrownBy(() -> Memory.decode(bytes)).isInstanceOf(IntegrityException.class);
      }
    }
  }

  @Test
  void everyOutcomeAndStageSurvivesJson() {
    for (Outcome outcome : Outcome.values()) {
      for (Stage stage : Stage.values()) {
        Result result =
            new Result(AT, new UUID(1, 2), outcome, new Reason("a-b", "\"c\""), 0L, stage, 41L);
        assertThat(Result.parse(result.toJson())).isEqualTo(result);
      }
    }
  }

  @Test
  void erasureThatFoundNothingSaysSo() {
    Result result = new Result(AT, null, Outcome.ERASED, null, 0L, Stage.FINAL, 41L);
    assertThat(new String(result.toJson(), UTF_8))
        .contains("\"memories\":0,\"note\":\"no memories were held that this erasure covers\"");
  }

  @Test
  void resultMayGainFieldsButMustKeepItsOwn() {
    String json = new String(Result.of(AT, null, Outcome.APPLIED).toJson(), UTF_8);

    assertThat(Result.parse(json.replace("}", ",\"new\":{\"offset\":9}}").getBytes(UTF_8)))
        .isEqualTo(Result.of(AT, null, Outcome.APPLIED));
    for (String bad : List.of("", "{", json.replace("offset", "x"), json.replace("applied", "x"))) {
      assertThatThrownBy(() -> Result.parse(bad.getBytes(UTF_8)))
          .isInstanceOf(IntegrityException.class);
    }
  }

  @Test
  void documentedCommandsParseAndDocumentedResultsAreWhatLetheWrites() {
    assertThat(page.lines().filter(line -> line.startsWith("{\"type\"")))
        .map(line -> CommandParser.parse(line.getBytes(UTF_8)).type())
        .contains("write", "erase", "reopen");
    assertThat(page.lines().filter(line -> line.startsWith("{\"topic\"")))
        .isNotEmpty()
        .allSatisfy(
            line ->
                assertThat(Result.parse(line.getBytes(UTF_8)).toJson())
                    .asString(UTF_8)
                    .isEqualTo(line));
  }

  @Test
  void documentedIdsHaveTheirDocumentedCanonicalForms() {
    assertThat(Pattern.compile("(?m)^\\| `(.+)` \\| `(\".+\")` \\|$").matcher(page).results())
        .hasSizeGreaterThanOrEqualTo(8)
        .allSatisfy(
            row -> {
              byte[] json =
                  ("{\"type\":\"erase\",\"subject\":" + row.group(1) + "}").getBytes(UTF_8);
              assertThat(CommandParser.parse(json).header().subject().id())
                  .isEqualTo(new ObjectMapper().readTree(row.group(2)).asText());
            });
  }

  @Test
  void everyReasonCodeIsDocumented() {
    assertThat(Reason.class.getFields())
        .filteredOn(field -> Modifier.isStatic(field.getModifiers()))
        .isNotEmpty()
        .allSatisfy(field -> assertThat(page).contains("| `" + field.get(null) + "` |"));
  }
}
