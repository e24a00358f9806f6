package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.Base64;

/**
 * Writes a command as JSON that {@link CommandParser} reads back.
 *
 * <p>It throws {@link Rejection} for what cannot be written faithfully or is too large, and leaves
 * every other judgement to the parser.
 */
public final class CommandWriter {
  private CommandWriter() {}

  /** Returns the whole command on one line, with its embedding in base64. */
  public static byte[] toJson(Command command) {
    return write(command, true);
  }

  /** Returns all but the embedding, which the caller carries beside the JSON. */
  public static byte[] toJsonWithoutEmbedding(Command command) {
    return write(command, false);
  }

  private static byte[] write(Command command, boolean withEmbedding) {
    byte[] json =
        Json.object(
            out -> {
              out.writeStringField(Field.TYPE.key, command.type());
              if (command instanceof Command.Write write && !write.others().isEmpty()) {
                Json.writeList(
                    out, Field.SUBJECTS.key, write.subjects().stream().map(Subject::id).toList());
              } else {
                out.writeStringField(Field.SUBJECT.key, command.header().subject().id());
              }
              writeHeader(command.header(), out);
              if (command instanceof Command.Write write) {
                writeMemory(write.memory(), withEmbedding, out);
              } else if (command instanceof Command.Erase erase) {
                Json.writeList(out, Field.PURPOSES.key, erase.purposes());
              } else if (command instanceof Command.Link link) {
                out.writeStringField(Field.ALIAS.key, link.alias().id());
              } else if (command instanceof Command.Lineage lineage) {
                lineage.location().writeFields(out);
              } else if (command instanceof Command.Ruled ruled) {
                ruled.ruling().writeFields(out);
              }
            });
    CommandParser.checkSize(json.length);
    return json;
  }

  private static void writeHeader(Header header, JsonGenerator out) throws IOException {
    if (!header.subject().tenant().isEmpty()) {
      out.writeStringField(Field.TENANT.key, header.subject().tenant());
    }
    Json.writeOptional(out, Field.ID.key, header.id());
    if (header.ticket() != null) {
      out.writeStringField(Field.TICKET.key, header.ticket().toString());
    }
    if (!header.basis().equals(Header.UNSPECIFIED)) {
      out.writeStringField(Field.BASIS.key, header.basis());
    }
    if (header.timeMs() != null) {
      out.writeNumberField(Field.TIME.key, header.timeMs());
    }
  }

  private static void writeMemory(Memory memory, boolean withEmbedding, JsonGenerator out)
      throws IOException {
    new Memory(
            null,
            memory.text(),
            null,
            memory.metadata(),
            memory.purpose(),
            memory.model(),
            memory.expiresMs())
        .writeFields(out);
    if (memory.embedding() != null) {
      byte[] embedding = Embeddings.check(memory.embedding());
      if (withEmbedding) {
        out.writeStringField(Field.EMBEDDING.key, Base64.getEncoder().encodeToString(embedding));
      }
    }
  }
}
