package dev.lethe.core.input;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Topics;

/** The place of one record in the input, written as {@code writes/3/1207}. */
public record Place(InputPartition partition, long offset) {
  /** Stands where the job acts by itself, and no record is behind it. */
  public static final Place NOWHERE = new Place(new InputPartition(Lane.COMMANDS, 0), -1);

  public boolean isRecord() {
    return offset >= 0;
  }

  @JsonCreator
  public static Place parse(String text) {
    int slash = text.lastIndexOf('/');
    return new Place(
        InputPartition.parse(text.substring(0, slash)), Long.parseLong(text.substring(slash + 1)));
  }

  /** Returns this place as results name it. */
  public Position position(Topics topics) {
    return new Position(partition.lane().topic(topics), partition.number(), offset);
  }

  @JsonValue
  @Override
  public String toString() {
    return partition + "/" + offset;
  }
}
