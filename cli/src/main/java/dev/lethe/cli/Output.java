package dev.lethe.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Results as JSON lines on standard output; everything else on standard error. */
final class Output {
  private static final JsonFactory JSON = new JsonFactory();

  private Output() {}

  /** Writes the fields of one object. */
  interface Fields {
    void write(JsonGenerator out) throws IOException;
  }

  static void line(Fields fields) {
    lines(List.of(fields));
  }

  static void lines(List<Fields> objects) {
    try (JsonGenerator out =
        JSON.createGenerator(System.out)
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .setRootValueSeparator(null)) {
      for (Fields fields : objects) {
        out.writeStartObject();
        fields.write(out);
        out.writeEndObject();
        out.writeRaw('\n');
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a field as text, unless it is null. */
  static void optional(JsonGenerator out, String name, @Nullable Object value) throws IOException {
    if (value != null) {
      out.writeStringField(name, value.toString());
    }
  }

  static void note(String message) {
    System.err.println(message);
  }
}
