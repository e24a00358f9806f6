package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** With the default model, fetched by name. */
@Tag("outside")
class InversionCommandsTest {
  private static final String WRITE =
      "{\"type\":\"write\",\"id\":7,\"text\":\"Yuki Morimoto prefers window seats.\",\"metadata\":{\"price\": 1.10,\"😀\":[1e3]}";

  @Test
  void embedThenInvert_givesTheTextBackFromTheVectorAlone() {
    String erase = "{\"type\":\"erase\",\"subject\":42}";
    Call embedded = Call.withInput("\uFEFF" + WRITE + "}\r\n\r\n" + erase, "embed", "-").exits(0);
    assertThat(embedded.out()).startsWith(WRITE + ",\"model\":").endsWith("]}\n" + erase + "\n");
    assertThat(embedded.lines().get(0).get("embedding")).hasSize(384);

    Call inverted =
        Call.withInput(embedded.out().replace("Yuki Morimoto", "Nobody"), "invert", "-").exits(0);
    assertThat(inverted.field("recovered")).isEqualTo("yuki morimoto prefers window seats.");
    assertThat(Double.parseDouble(inverted.field("cosine"))).isGreaterThan(0.9999);
    assertThat(inverted.field("id")).isEqualTo("7");
  }

  @Test
  void badLines_areNamedWithoutTheirContentAndTheRestGoOn() {
    Call embedded =
        Call.withInput("{\"text\":\"Alice\n[1]\n{\"text\":5}\n{\"text\":\"ok\"}", "embed", "-")
            .exits(1);
    assertThat(embedded.err())
        .contains(
            "line 1: the line is not valid JSON",
            "line 2: the line must be one JSON object",
            "line 3: 'text' must be a string")
        .doesNotContain("Alice");

    String input = "{\"embedding\":[1,2]}\n" + embedded.out().replace("L6", "L12") + embedded.out();
    Call inverted = Call.withInput(input, "invert", "-", "--steps", 1).exits(1);
    assertThat(inverted.err())
        .contains(
            "line 1: 'embedding' has 2 dimensions",
            "line 2: 'model' says that the vector is not from");
    assertThat(inverted.field("line")).isEqualTo("3");
    assertThat(Call.lethe("invert", "-", "--beam", 0).exits(2).err()).contains("a beam of 1 to 64");
  }
}
