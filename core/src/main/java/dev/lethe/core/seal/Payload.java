package dev.lethe.core.seal;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Rejection;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The plaintext of a sealed record: the length of the JSON, the JSON, then any embedding as raw
 * float32. A sender keeps it to seal the same command to a newer key.
 */
public final class Payload {
  private final byte[] bytes;

  private Payload(byte[] bytes) {
    this.bytes = bytes;
  }

  /**
   * Takes a snapshot of the command.
   *
   * @throws Rejection if the command is too large or cannot be written as JSON
   */
  public static Payload of(Command command) {
    byte[] json = CommandWriter.toJsonWithoutEmbedding(command);
    byte[] embedding = command instanceof Command.Write write ? write.memory().embedding() : null;
    ByteBuffer out =
        ByteBuffer.allocate(
            Integer.BYTES + json.length + (embedding == null ? 0 : embedding.length));
    out.putInt(json.length).put(json);
    if (embedding != null) {
      out.put(embedding);
    }
    return new Payload(out.array());
  }

  public int size() {
    return bytes.length;
  }

  byte[] bytes() {
    return bytes;
  }

  static Command parse(byte[] bytes) {
    int jsonLength = ByteBuffer.wrap(bytes).getInt();
    if (jsonLength < 0 || jsonLength > bytes.length - Integer.BYTES) {
      throw SealedRecord.damaged("opened, but its JSON is not as long as it says");
    }
    int end = Integer.BYTES + jsonLength;
    byte[] embedding = end == bytes.length ? null : Arrays.copyOfRange(bytes, end, bytes.length);
    return CommandParser.parse(bytes, Integer.BYTES, jsonLength, embedding);
  }
}
