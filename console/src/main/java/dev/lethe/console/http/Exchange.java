package dev.lethe.console.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.console.access.Token;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Reason;
import io.javalin.http.Context;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One request and its answer. */
public final class Exchange {
  static final String JSON = "application/json";

  private final Context http;
  private final Supplier<Token> token;

  Exchange(Context http, Supplier<Token> token) {
    this.http = http;
    this.token = token;
  }

  Context http() {
    return http;
  }

  /** Returns the caller's token as it stands now, so a call that lasts sees it revoked. */
  Token token() {
    return token.get();
  }

  /** Reads a body that names a subject, and may have these other fields. */
  Body body(String... fields) throws IOException {
    List<String> allowed =
        Stream.concat(Stream.of("subject", "tenant"), Stream.of(fields)).toList();
    return Body.parse(rest(new byte[0], Limits.JSON_BYTES), allowed);
  }

  /** Reads the body, of which {@code start} has been read already. */
  byte[] rest(byte[] start, int maxBytes) throws IOException {
    refuseOver(maxBytes, http.req().getContentLengthLong());
    byte[] more = http.bodyInputStream().readNBytes(maxBytes + 1 - start.length);
    refuseOver(maxBytes, start.length + (long) more.length);
    return ByteBuffer.allocate(start.length + more.length).put(start).put(more).array();
  }

  /** Returns the index in the path. */
  long index() {
    return Body.whole("index", http.pathParam("index"), 0, Long.MAX_VALUE);
  }

  /** Returns a log index or size that the query must give. */
  long position(String name) {
    return Body.whole(name, Objects.toString(http.queryParam(name), ""), 0, Long.MAX_VALUE);
  }

  long position(String name, long fallback) {
    return http.queryParam(name) == null ? fallback : position(name);
  }

  int limit() {
    return (int) Body.whole("limit", Objects.toString(http.queryParam("limit"), "100"), 1, 1000);
  }

  void answer(Json.Fields fields) {
    answer(JSON, Json.object(fields));
  }

  /** As {@link #answer}, for what may be too large to hold twice. The fields must not fail. */
  void stream(Json.Fields fields) throws IOException {
    http.contentType(JSON);
    try (JsonGenerator out = Body.JSON.createGenerator(http.res().getOutputStream())) {
      // A flush would send even a short answer in chunks.
      out.disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM).writeStartObject();
      fields.writeTo(out);
      out.writeEndObject();
    }
  }

  void answer(String contentType, byte[] body) {
    http.contentType(contentType).result(body);
  }

  static void refuseOver(int maxBytes, long bytes) {
    if (bytes > maxBytes) {
      throw new Problem(413, Reason.TOO_LARGE, "the body is over " + (maxBytes >> 20) + " MiB");
    }
  }
}
