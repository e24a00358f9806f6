package dev.lethe.cli.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.command.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Results as JSON lines on standard output; everything else on standard error. */
public final class Output {
  private static final JsonFactory JSON = new JsonFactory();

  private Output() {}

  public static void line(Json.Fields fields) {
    lines(List.of(fields));
  }

  public static void lines(List<Json.Fields> objects) {
    try (JsonGenerator out =
        JSON.createGenerator(System.out)
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .setRootValueSeparator(null)) {
      for (Json.Fields fields : objects) {
        out.writeStartObject();
        fields.writeTo(out);
        out.writeEndObject();
        out.writeRaw('\n');
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a field as text, unless it is null. */
  public static void optional(JsonGenerator out, String name, @Nullable Object value)
      throws IOException {
    if (value != null) {
      out.writeStringField(name, value.toString());
    }
  }

  public static void note(String message) {
    System.err.println(message);
  }
}
