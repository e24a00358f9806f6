package dev.lethe.chaos.workload;

import dev.lethe.core.command.Command;
import dev.lethe.core.input.Place;
import java.util.Optional;

/**
 * A record that Kafka has acknowledged.
 *
 * @param command empty for bad input, which must be rejected
 * @param sentMs its Kafka timestamp; no two are the same
 */
public record Sent(Spot spot, Optional<Command> command, boolean sealed, long sentMs) {
  /** A place in one life of a topic. */
  public record Spot(String topicId, Place place) {
    @Override
    public String toString() {
      return place + " of topic " + topicId;
    }
  }
}
