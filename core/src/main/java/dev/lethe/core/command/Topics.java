package dev.lethe.core.command;

import dev.lethe.core.LetheException;
import java.io.Serializable;

/** The Kafka names of one Lethe deployment. */
public record Topics(String prefix) implements Serializable {
  public static final Topics DEFAULT = new Topics("lethe");

  public Topics {
    if (!prefix.matches("[A-Za-z0-9._-]{1,200}")) {
      throw new LetheException(
          "a topic prefix has 1 to 200 letters, digits, dots, hyphens and underscores");
    }
  }

  /** Takes only writes. */
  public String writes() {
    return prefix + ".writes";
  }

  /** Takes every command. */
  public String commands() {
    return prefix + ".commands";
  }

  public String results() {
    return prefix + ".results";
  }

  /** Holds the public ingest keys. */
  public String keys() {
    return prefix + ".keys";
  }

  /** The consumer group whose offsets say which input has been answered. */
  public String group() {
    return prefix;
  }
}
