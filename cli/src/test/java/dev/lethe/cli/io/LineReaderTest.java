package dev.lethe.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class LineReaderTest {
  /**
   * Reads all lines from a stream that gives at most {@code step} bytes at a time, as a pipe may.
   */
  private static List<String> lines(String text, int step) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    LineReader reader =
        new LineReader(
            new ByteArrayInputStream(bytes) {
              @Override
              public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(step, length));
              }
            });
    List<String> lines = new ArrayList<>();
    for (byte[] line = reader.next(); line != null; line = reader.next()) {
      lines.add(new String(line, UTF_8));
    }
    assertThat(reader.consumed()).isEqualTo(bytes.length);
    return lines;
  }

  @Test
  void halfALine_doesNotCountAsBuffered() throws IOException {
    LineReader reader = new LineReader(new ByteArrayInputStream("a\nb\nc".getBytes(UTF_8)));

    reader.next();
    assertThat(reader.hasBufferedLine()).isTrue();
    reader.next();
    assertThat(reader.hasBufferedLine()).isFalse();
  }

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of("a", "ü", " ", "\n", "\r\n")
        .list()
        .ofMaxSize(30)
        .map(all -> String.join("", all));
  }

  @Property(seed = "1", tries = 200)
  void textInPiecesOfAnySize_splitsAsStringLinesDoes(
      @ForAll("texts") String text, @ForAll @IntRange(min = 1, max = 9) int step)
      throws IOException {
    assertThat(lines(text, step)).isEqualTo(text.lines().toList());
  }

  @Test
  void anOversizedLine_isCutButStaysOverTheLimitAndSparesTheNext() throws IOException {
    String full = "x".repeat(Limits.JSON_BYTES);

    assertThat(
            lines(full + "\r\n" + full + "\r\r" + full + "\nnext", 1 << 16).stream()
                .map(String::length))
        .containsExactly(Limits.JSON_BYTES, Limits.JSON_BYTES + 1, 4);
  }

  @Test
  void onlyWhiteSpaceAndByteOrderMarks_areBlank() {
    assertThat(List.of("", " \t", "\uFEFF"))
        .allMatch(line -> LineReader.isBlank(line.getBytes(UTF_8)));
    assertThat(List.of(" {", "\uFEFF{", "x", " ".repeat(Limits.JSON_BYTES + 1)))
        .noneMatch(line -> LineReader.isBlank(line.getBytes(UTF_8)));
  }
}
