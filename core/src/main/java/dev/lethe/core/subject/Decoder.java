package dev.lethe.core.subject;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Verb;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import dev.lethe.core.seal.Opener;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns any Kafka record into a {@link Request}. Not thread-safe. */
public final class Decoder implements AutoCloseable {
  public static final String WRONG_TOPIC = "wrong-topic";
  private static final Duration MAX_LEAD = Duration.ofDays(366);

  private final Pepper pepper;
  private final Opener opener;
  private final Set<String> bases;

  /**
   * Creates a decoder.
   *
   * @param bases the legal bases that may reach the log
   */
  public Decoder(Pepper pepper, Opener opener, Set<String> bases) {
    this.pepper = pepper;
    this.opener = opener;
    this.bases = Set.copyOf(bases);
  }

  /** Says whether Kafka holds any of a record unsealed. */
  public static boolean isClear(boolean hasKey, byte @Nullable [] value) {
    return hasKey || (value != null && value.length > 0 && !Opener.isSealed(value));
  }

  public Request decode(
      long fence, Place place, long sentAtMs, boolean hasKey, byte @Nullable [] value) {
    boolean clear = isClear(hasKey, value);
    try {
      Command command =
          value != null && Opener.isSealed(value) ? opener.open(value) : CommandParser.parse(value);
      return admit(command, new Origin(fence, place, sentAtMs, clear, command.header().ticket()));
    } catch (Rejection e) {
      return new Request.Rejected(
          new Origin(fence, place, sentAtMs, clear, e.ticket()), Ref.NOBODY, e.reason());
    }
  }

  /** Zeroes cached record keys that are past their time. */
  public void expire() {
    opener.expire();
  }

  @Override
  public void close() {
    opener.close();
  }

  private Request admit(Command command, Origin origin) {
    Header header = command.header();
    Pepper.Identity identity = pepper.identify(header.subject());
    Reason objection = objection(command, origin);
    if (objection != null) {
      // Clear input about several people has to be held against all of them.
      boolean anyone = origin.clear() && command.subjects().size() > 1;
      return new Request.Rejected(origin, anyone ? Ref.NOBODY : identity.ref(), objection);
    }
    if (command instanceof Command.Write write) {
      Memory memory = write.memory();
      return new Request.Write(
          origin,
          identity.ref(),
          write.others().isEmpty()
              ? List.of()
              : write.others().stream().map(other -> pepper.identify(other).ref()).toList(),
          header.basis(),
          header.timeMs(),
          memory.id(),
          memory.purpose(),
          memory.expiresMs(),
          memory.encode(header.basis().equals(Header.UNSPECIFIED) ? null : header.basis()));
    }
    return command instanceof Command.Erase erase && erase.purposes().isEmpty()
        ? Request.Erase.of(origin, pepper, identity, header)
        : new Request.Other(origin, identity.ref(), command);
  }

  /** A link does too, if its subject is erased. */
  private static boolean mayErase(Command command) {
    return command instanceof Command.Erase
        || command instanceof Command.Link
        || (command instanceof Command.Order order && order.verb() == Verb.FORGET);
  }

  private @Nullable Reason objection(Command command, Origin origin) {
    if (!bases.contains(command.header().basis())) {
      return new Reason(
          "unknown-basis",
          "basis is not in the configured list: " + String.join(", ", new TreeSet<>(bases)));
    }
    if (!(command instanceof Command.Write) && origin.place().partition().lane() == Lane.WRITES) {
      return new Reason(
          WRONG_TOPIC,
          "type: the writes topic accepts only writes; send this to the commands topic");
    }
    // It would be certified as the date of receipt, and refuse dated writes until then for good.
    Long timeMs = command.header().timeMs();
    if (mayErase(command) && timeMs != null && timeMs - origin.sentAtMs() > MAX_LEAD.toMillis()) {
      return new Reason(
          Reason.INVALID_FIELD,
          "'time' on an erasure is when it was received, and cannot be over a year ahead");
    }
    return null;
  }
}
