package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What one call of {@code lethe} printed, and how it ended. */
record Call(int status, String out, String err) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ThreadLocal<OutputStream> ERR_OF_THREAD = new InheritableThreadLocal<>();

  /** Runs in this JVM, which spares the start of another. */
  static Call lethe(Object... arguments) {
    return withInput("", arguments);
  }

  static Call withInput(String input, Object... arguments) {
    InputStream realIn = System.in;
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    try {
      System.setIn(new ByteArrayInputStream(input.getBytes(UTF_8)));
      System.setOut(new PrintStream(out, true, UTF_8));
      System.setErr(new PrintStream(ownOnly(err, realErr), true, UTF_8));
      int status = Lethe.run(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
      return new Call(status, out.toString(UTF_8), err.toString(UTF_8));
    } finally {
      System.setIn(realIn);
      System.setOut(realOut);
      System.setErr(realErr);
    }
  }

  /**
   * Takes what this thread and those that it starts write. The servers of other tests share this
   * JVM, and may log at any moment.
   */
  private static OutputStream ownOnly(OutputStream own, OutputStream others) {
    ERR_OF_THREAD.set(own);
    Supplier<OutputStream> target = () -> own.equals(ERR_OF_THREAD.get()) ? own : others;
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        target.get().write(b);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        target.get().write(bytes, offset, length);
      }
    };
  }

  Call exits(int expected) {
    assertThat(status).as("the exit status of %s", this).isEqualTo(expected);
    return this;
  }

  List<JsonNode> lines() {
    return out.lines().map(Call::json).toList();
  }

  /** Returns a field of every line as text, empty where it is missing. */
  List<String> column(String field) {
    return lines().stream().map(line -> line.path(field).asText()).toList();
  }

  /** Returns a field of the only line. */
  String field(String field) {
    assertThat(lines()).as("the lines of %s", this).hasSize(1);
    return column(field).get(0);
  }

  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new AssertionError("not JSON: " + text, e);
    }
  }
}
