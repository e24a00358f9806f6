package dev.lethe.store.model;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Ruling;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import java.time.Instant;
import java.util.Random;

/** Draws commands of every type, within what the {@link Model} can judge. */
public final class Dice {
  private static final Instant FAR_OFF = Instant.parse("2999-01-01T00:00:00Z");

  private final Random random;
  private final String marker;
  private int count;

  /** Puts {@code marker} in every id, text and other value that it makes. */
  public Dice(Random random, String marker) {
    this.random = random;
    this.marker = marker;
  }

  /** There are few ids, so that writes replace each other and other commands repeat. */
  public Command.Write write(Subject subject) {
    Memory memory =
        Memory.ofText(marker + " text " + ++count)
            .withEmbedding(random.nextFloat(), random.nextFloat(), count)
            .withMetadata("{\"note\":\"" + marker + "\"}");
    int kind = random.nextInt(3);
    if (kind > 0) {
      memory = memory.withPurpose(name("purpose", kind));
    }
    int roll = random.nextInt(20);
    if (roll < 10) {
      memory = memory.withId(name("id", kind));
    } else if (roll < 13) {
      memory = memory.withExpiry(roll == 10 ? FAR_OFF : Instant.EPOCH);
    }
    return Command.write(subject, memory);
  }

  /** Returns a write about two people. */
  public Command.Write shared(Subject subject, Subject other) {
    return write(subject).sharedWith(other.id());
  }

  /** Returns any command but a write. Those that undo another come more often than it. */
  public Command command(Subject subject, Subject other) {
    int roll = random.nextInt(43);
    if (roll < 4) {
      return sometimesNamed(Command.erase(subject));
    } else if (roll < 14) {
      return sometimesNamed(Command.reopen(subject));
    } else if (roll < 16) {
      return sometimesNamed(Command.erasePurposes(subject, name("purpose", 1 + roll % 2)));
    } else if (roll < 20) {
      return Command.order(Verb.FORGET, subject).withId(name("id", random.nextInt(3)));
    } else if (roll < 29) {
      Command order = Command.order(roll < 22 ? Verb.HOLD : Verb.RELEASE, subject);
      return random.nextInt(4) == 0 ? order.withId(name("id", 0)) : order;
    } else if (roll < 33) {
      return Command.order(roll < 30 ? Verb.RESTRICT : Verb.UNRESTRICT, subject);
    } else if (roll < 36) {
      return sometimesNamed(Command.link(subject, other.id()));
    } else if (roll < 39) {
      return Command.unlink(subject, other.id());
    } else if (roll < 41) {
      Ruling ruling =
          new Ruling(
              "search", Ruling.Verdict.ALLOWED, name("arguments", ++count), name("session", 0));
      return sometimesNamed(Command.decision(subject, ruling));
    } else if (roll < 42) {
      return Command.order(Verb.EXPORT, subject);
    }
    return Command.lineage(subject, Location.of("warehouse", name("record", ++count)));
  }

  private Command sometimesNamed(Command command) {
    return random.nextInt(3) == 0 ? command.withId(name("id", random.nextInt(2))) : command;
  }

  private String name(String kind, int number) {
    return marker + "-" + kind + "-" + number;
  }
}
