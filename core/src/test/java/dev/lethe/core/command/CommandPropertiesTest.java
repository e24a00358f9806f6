package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CommandPropertiesTest {
  private static final ObjectMapper STRICT =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  @Property(seed = "1", tries = 500)
  void anyCommandSurvivesJson(@ForAll long seed) {
    Command command = Samples.command(new Random(seed));
    assertThat(CommandParser.parse(CommandWriter.toJson(command))).isEqualTo(command);
  }

  @Property(seed = "2", tries = 500)
  void anyMemorySurvivesStorageAndRecall(@ForAll long seed) {
    Memory memory = Samples.memory(new Random(seed)).withId("m");

    assertThat(Memory.decode(memory.encode())).isEqualTo(memory);
    assertThat(CommandParser.parse(recalled(memory))).isEqualTo(Command.write("s", memory));
  }

  @Property(seed = "3", tries = 20_000)
  void damagedJsonIsRejectedWithoutQuotingItOrIsStillAValidCommand(@ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    byte[] json =
        Samples.mutate(
            random.nextBoolean()
                ? CommandWriter.toJson(Samples.command(random))
                : recalled(Samples.memory(random)),
            random);

    Command command;
    try {
      command = CommandParser.parse(json);
    } catch (Rejection rejection) {
      assertThat(rejection).hasNoCause();
      assertThat(rejection.getMessage().toLowerCase(Locale.ROOT)).doesNotContain("qz7", "marker");
      return;
    }
    assertThat(STRICT.readTree(json).isObject()).isTrue();
    assertThat(CommandParser.parse(CommandWriter.toJson(command))).isEqualTo(command);
  }

  @Property(seed = "4", tries = 2000)
  void decimalJustOffTheMidpointOfTwoFloatsRoundsToTheNearer(@ForAll long seed) {
    float below = Float.intBitsToFloat(new Random(seed).nextInt(0x7f7fffff));
    float above = Math.nextUp(below);
    BigDecimal midpoint = new BigDecimal(((double) below + above) / 2);
    BigDecimal nudge = midpoint.movePointLeft(30);
    String json =
        "{\"type\":\"write\",\"subject\":\"s\",\"embedding\":[%s,%s]}"
            .formatted(midpoint.subtract(nudge), midpoint.add(nudge));

    assertThat(CommandParser.parse(json.getBytes(UTF_8)))
        .isEqualTo(Command.write("s", Memory.ofEmbedding(below, above)));
  }

  @Property(seed = "5", tries = 5000)
  void canonicalFormIsItsOwnCanonicalForm(@ForAll long seed) {
    Random random = new Random(seed);
    Subject subject = Subject.of(Samples.text(random), Samples.text(random));
    assertThat(Subject.of(subject.tenant(), subject.id())).isEqualTo(subject);
  }

  /** A write with the memory's fields as {@code lethe recall} prints them. */
  private static byte[] recalled(Memory memory) {
    return Json.object(
        out -> {
          out.writeStringField("type", "write");
          out.writeStringField("subject", "s");
          memory.writeFields(out);
        });
  }
}
