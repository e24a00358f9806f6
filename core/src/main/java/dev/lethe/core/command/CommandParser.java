package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a command from JSON. Thread-safe. On any bytes it throws nothing but {@link Rejection}. */
public final class CommandParser {
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  // A ticket is sought somewhat past the limits, so that their rejections can be matched too.
  private static final int SALVAGE_BYTES = 4 * Limits.JSON_BYTES;
  private static final JsonFactory SALVAGE = Json.factory(10_000);

  private CommandParser() {}

  /** Reads a whole record value. */
  public static Command parse(byte @Nullable [] json) {
    if (json == null) {
      throw new Rejection(
          Reason.EMPTY_RECORD, "the record's value is null; to erase, send an erase command");
    }
    return parse(json, 0, json.length);
  }

  public static Command parse(byte[] json, int offset, int length) {
    return parse(json, offset, length, null);
  }

  /** Reads a command whose embedding, if given here, travelled beside it as raw float32. */
  public static Command parse(byte[] json, int offset, int length, byte @Nullable [] embedding) {
    return complete(
        json,
        offset,
        length,
        draft -> {
          if (embedding != null) {
            draft.attach(embedding);
          }
        });
  }

  /** Reads a command that is this tenant's, unless it names another. */
  public static Command parseFor(String tenant, byte[] json, int offset, int length) {
    return complete(json, offset, length, draft -> draft.assumeTenant(tenant));
  }

  private static Command complete(byte[] json, int offset, int length, Consumer<Draft> addition) {
    try {
      Draft draft = read(decode(json, offset, length));
      addition.accept(draft);
      return draft.build();
    } catch (Rejection rejection) {
      // This decoding replaces bad bytes, so a ticket can be found beyond them.
      ByteBuffer bytes = ByteBuffer.wrap(json, offset, Math.min(length, SALVAGE_BYTES));
      throw identify(rejection.reason(), UTF_8.decode(bytes));
    }
  }

  static void checkSize(int length) {
    if (length > Limits.JSON_BYTES) {
      throw new Rejection(
          Reason.TOO_LARGE, "the command has " + length + " bytes, over the limit of 1 MiB");
    }
  }

  /** Decodes with the JDK, because Jackson lets overlong UTF-8 through and guesses at UTF-16. */
  private static CharBuffer decode(byte[] json, int offset, int length) {
    checkSize(length);
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(json, offset, length));
    } catch (CharacterCodingException e) {
      throw new Rejection(Reason.INVALID_UNICODE, "the command is not valid UTF-8");
    }
  }

  private static Draft read(CharBuffer json) {
    try (JsonParser in = open(Json.FACTORY, json)) {
      JsonToken first = in.nextToken();
      if (first == null) {
        throw new Rejection(Reason.EMPTY_RECORD, "the record is empty");
      }
      if (first != JsonToken.START_OBJECT) {
        throw new Rejection(Reason.MALFORMED_JSON, "a command must be one JSON object");
      }
      Draft draft = new Draft();
      for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
        in.nextToken();
        draft.read(key, in);
      }
      if (in.nextToken() != null) {
        throw new Rejection(
            Reason.MALFORMED_JSON, "more JSON follows the command; send one object per record");
      }
      return draft;
    } catch (IOException e) {
      throw Json.rejection("the command", e);
    }
  }

  /** Reads a bad record again for its ticket and id, as far as it is JSON. */
  private static Rejection identify(Reason reason, CharBuffer json) {
    UUID ticket = null;
    String id = null;
    try (JsonParser in = open(SALVAGE, json)) {
      in.nextToken();
      for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
        if (!Draft.isIdentifier(in.nextToken())) {
          in.skipChildren();
        } else if (ticket == null && key.equals(Field.TICKET.key)) {
          ticket = Text.uuid(in.getText());
        } else if (id == null && key.equals(Field.ID.key)) {
          id = printableId(in.getText());
        }
      }
      return new Rejection(reason, ticket, id);
    } catch (IOException e) {
      return new Rejection(reason, ticket, id);
    }
  }

  private static @Nullable String printableId(String id) {
    try {
      return Text.name(Field.ID.key, id, Limits.ID_CHARACTERS);
    } catch (Rejection e) {
      return null;
    }
  }

  private static JsonParser open(JsonFactory factory, CharBuffer json) throws IOException {
    int start = json.hasRemaining() && json.get(0) == BYTE_ORDER_MARK ? 1 : 0;
    return factory.createParser(json.array(), start, json.limit() - start);
  }
}
