package dev.lethe.core.input;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Topics;

/** The place of one record in the input, written as {@code writes/3/1207}. */
public record Place(InputPartition partition, long offset) {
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
