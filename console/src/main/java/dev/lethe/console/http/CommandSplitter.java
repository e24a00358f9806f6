package dev.lethe.console.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds where each command of a body lies, so that a bad one can be rejected by itself. */
final class CommandSplitter {
  static final int MAX_COMMANDS = 10_000;

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  /** Far more lenient than a command's own limit, which rejects only that command. */
  private static final JsonFactory JSON = Json.factory(10_000);

  private CommandSplitter() {}

  record Slice(int offset, int length) {}

  /** Takes a command, an array of them, or one on each line. */
  static List<Slice> split(byte[] body) {
    int mark = BYTE_ORDER_MARK.length;
    int start =
        body.length >= mark && Arrays.equals(body, 0, mark, BYTE_ORDER_MARK, 0, mark) ? mark : 0;
    // One character for each byte, so that the parser's positions are offsets into the body.
    CharBuffer text = ISO_8859_1.decode(ByteBuffer.wrap(body, start, body.length - start));
    List<Slice> slices = new ArrayList<>();
    try (JsonParser in = JSON.createParser(text.array(), 0, text.limit())) {
      JsonToken first = in.nextToken();
      if (first == null) {
        throw new Rejection(Reason.EMPTY_RECORD, "the body is empty");
      }
      JsonToken end = first == JsonToken.START_ARRAY ? JsonToken.END_ARRAY : null;
      for (JsonToken token = end == null ? first : in.nextToken();
          token != end;
          token = in.nextToken()) {
        if (slices.size() == MAX_COMMANDS) {
          throw new Problem(
              413, Reason.TOO_LARGE, "the body has over " + MAX_COMMANDS + " commands");
        }
        int from = (int) in.currentTokenLocation().getCharOffset();
        in.skipChildren().finishToken();
        slices.add(new Slice(start + from, (int) in.currentLocation().getCharOffset() - from));
      }
      if (in.nextToken() != null) {
        throw new Rejection(Reason.MALFORMED_JSON, "more JSON follows the array of commands");
      }
      return slices;
    } catch (IOException e) {
      throw Json.rejection("the body", e);
    }
  }
}
