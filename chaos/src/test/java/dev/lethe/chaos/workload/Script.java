package dev.lethe.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.input.Lane;
import dev.lethe.core.seal.Sealer;
import dev.lethe.store.model.Dice;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;

/**
 * Draws commands from a seed. People join, are busy for a while, and are rarely heard of again. A
 * household beside them links its ids, shares memories, and sends every other type of command.
 */
public final class Script {
  /** Is part of every id, text and metadata value, so that one search finds any of them. */
  public static final String MARKER = "forgetmenot";

  private static final int BUSY_PEOPLE = 24;
  private static final int COMMANDS_PER_NEWCOMER = 6;
  private static final int HOUSEHOLD = 5;
  private static final int COMMANDS_PER_HOUSEHOLD = 600;

  /** What the household does. */
  public enum Household {
    BUSY,
    /** No write of theirs can race an erasure that comes through another id. */
    CALM,
    AWAY
  }

  /**
   * A record to send.
   *
   * @param command empty if the record must be rejected
   * @param value gives its bytes
   */
  record Line(
      Subject subject, Lane lane, Optional<Command> command, Function<Sealer, byte[]> value) {}

  private final Random random;
  private final Dice dice;
  private int count;

  Script(long seed) {
    random = new Random(seed);
    dice = new Dice(random, MARKER);
  }

  /** Returns one of the two people who are written about all the time, and never erased. */
  public static Subject keeper(int number) {
    return Subject.of(MARKER + "-keeper-" + number + "@example.com");
  }

  Line next(Household household) {
    return random.nextInt(5) < 2 && household != Household.AWAY
        ? household(household == Household.CALM)
        : passerBy();
  }

  private Line household(boolean calm) {
    int number = random.nextInt(HOUSEHOLD);
    Subject subject = member(number);
    Subject other = member(number + (random.nextBoolean() ? 1 : HOUSEHOLD - 1));
    boolean sealed = number != 0 || random.nextBoolean();
    int roll = random.nextInt(20);
    if (roll < 10) {
      return line(dice.command(subject, other), Lane.COMMANDS, sealed);
    }
    Command write = calm || roll < 13 ? dice.shared(subject, other) : dice.write(subject);
    return line(write, random.nextInt(4) == 0 ? Lane.COMMANDS : Lane.WRITES, sealed);
  }

  private Subject member(int number) {
    return Subject.of(
        MARKER + "-house-" + count / COMMANDS_PER_HOUSEHOLD + "-" + number % HOUSEHOLD);
  }

  private Line passerBy() {
    int newest = BUSY_PEOPLE + count++ / COMMANDS_PER_NEWCOMER;
    int person = newest - random.nextInt(random.nextInt(10) == 0 ? newest : BUSY_PEOPLE);
    Subject subject = Subject.of(MARKER + "-" + person + "@example.com");
    boolean sealed = person % 3 != 0 || random.nextBoolean();
    int roll = random.nextInt(100);
    if (roll < 7) {
      return line(
          sometimesNamed(Command.erase(subject).withBasis("gdpr-17")), Lane.COMMANDS, sealed);
    } else if (roll < 15) {
      return line(sometimesNamed(Command.reopen(subject)), Lane.COMMANDS, sealed);
    } else if (roll < 18) {
      return bad(subject);
    }
    Lane lane = random.nextInt(4) == 0 ? Lane.COMMANDS : Lane.WRITES;
    return line(write(roll < 24 ? keeper(roll % 2) : subject), lane, sealed);
  }

  /** Returns a clear erasure of a stranger: no rotation can have it rejected. */
  static Line probe(int number) {
    return line(Command.erase(MARKER + "-probe-" + number), Lane.COMMANDS, false);
  }

  private Command write(Subject subject) {
    Memory memory =
        Memory.ofText(MARKER + " text " + count)
            .withEmbedding(random.nextFloat(), random.nextFloat(), count)
            .withMetadata("{\"note\":\"" + MARKER + "\"}");
    return sometimesNamed(Command.write(subject, memory).withBasis("consent"));
  }

  /** There are few ids, so that writes replace each other and other commands repeat. */
  private Command sometimesNamed(Command command) {
    return random.nextBoolean() ? command.withId(MARKER + "-id-" + random.nextInt(2)) : command;
  }

  private Line bad(Subject subject) {
    Command write = write(subject);
    Function<Sealer, byte[]> value =
        switch (random.nextInt(4)) {
          case 0 -> sealer -> sealer.seal(Command.erase(subject));
          case 1 -> sealer -> sealer.seal(write.withBasis("whim"));
          case 2 -> sealer -> damaged(sealer.seal(write));
          default -> sealer -> ("{\"type\":\"write\",\"text\":\"" + MARKER).getBytes(UTF_8);
        };
    return new Line(subject, Lane.WRITES, Optional.empty(), value);
  }

  private static byte[] damaged(byte[] sealed) {
    sealed[sealed.length - 1] ^= 1;
    return sealed;
  }

  private static Line line(Command bare, Lane lane, boolean sealed) {
    Command command = bare.withTicket(UUID.randomUUID());
    return new Line(
        command.header().subject(),
        lane,
        Optional.of(command),
        sealer -> sealed ? sealer.seal(command) : CommandWriter.toJson(command));
  }
}
