package dev.lethe.core.command;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * One request about one subject.
 *
 * <pre>{@code
 * Command.write("alice@example.com", Memory.ofText("Allergic to peanuts")).withBasis("consent");
 * Command.erase("alice@example.com").withId("dsr-7").withBasis("gdpr-17");
 * }</pre>
 */
public sealed interface Command {
  Header header();

  /** Returns the value of the {@code type} field. */
  String type();

  /** Returns the same command under another header. */
  Command with(Header header);

  /** Returns everyone whom the command names. */
  default List<Subject> subjects() {
    return List.of(header().subject());
  }

  /**
   * Stores a memory. An id given on either part becomes the id of both.
   *
   * @param others the rest of the people whom it is about, in the header's tenant
   */
  record Write(Header header, Memory memory, List<Subject> others) implements Command {
    public Write(Header header, Memory memory) {
      this(header, memory, List.of());
    }

    public Write {
      others = others.isEmpty() ? List.of() : besides(header.subject(), others);
      if (header.id() == null && memory.id() != null) {
        header =
            new Header(
                header.subject(), memory.id(), header.ticket(), header.basis(), header.timeMs());
      } else if (memory.id() == null && header.id() != null) {
        memory = memory.withId(header.id());
      } else if (!Objects.equals(header.id(), memory.id())) {
        throw new IllegalArgumentException("the header and the memory have different ids");
      }
    }

    @Override
    public String type() {
      return "write";
    }

    @Override
    public Write with(Header header) {
      return new Write(header, memory.withId(header.id()), others);
    }

    @Override
    public List<Subject> subjects() {
      return Stream.concat(Stream.of(header.subject()), others.stream()).toList();
    }

    /** Returns the same write, about these people too. */
    public Write sharedWith(String... ids) {
      String tenant = header.subject().tenant();
      return new Write(header, memory, Stream.of(ids).map(id -> Subject.of(tenant, id)).toList());
    }

    private static List<Subject> besides(Subject first, List<Subject> others) {
      others.forEach(other -> requireOneTenant(first, other));
      return others.stream().distinct().filter(other -> !other.equals(first)).toList();
    }
  }

  /**
   * Destroys the subject's memories and refuses later writes.
   *
   * @param purposes if any are given, only memories and writes with one of them
   */
  record Erase(Header header, List<String> purposes) implements Command {
    public Erase(Header header) {
      this(header, List.of());
    }

    public Erase {
      purposes = List.copyOf(purposes);
      purposes.forEach(name -> Text.name(Field.PURPOSES.key, name, Limits.LABEL_CHARACTERS));
    }

    @Override
    public String type() {
      return "erase";
    }

    @Override
    public Erase with(Header header) {
      return new Erase(header, purposes);
    }

    @Override
    public String toString() {
      return "Erase[" + header + "]";
    }
  }

  /** A command that is all in its header. */
  record Order(Header header, Verb verb) implements Command {
    @Override
    public String type() {
      return verb.wire();
    }

    @Override
    public Order with(Header header) {
      return new Order(header, verb);
    }
  }

  /** Says that two ids are one person, or takes that back. */
  record Link(Header header, Subject alias, boolean joins) implements Command {
    public Link {
      requireOneTenant(header.subject(), alias);
      if (alias.equals(header.subject())) {
        throw Field.ALIAS.rejection(Reason.INVALID_FIELD, "is the subject's own id");
      }
    }

    @Override
    public String type() {
      return joins ? "link" : "unlink";
    }

    @Override
    public Link with(Header header) {
      return new Link(header, alias, joins);
    }

    @Override
    public List<Subject> subjects() {
      return List.of(header.subject(), alias);
    }
  }

  /** Records where the subject's data was copied. */
  record Lineage(Header header, Location location) implements Command {
    public Lineage {
      if (location.store().equalsIgnoreCase(header.subject().id())) {
        throw Field.STORE.rejection(
            Reason.INVALID_FIELD, "reaches the log in clear, so it cannot be the subject's id");
      }
    }

    @Override
    public String type() {
      return "lineage";
    }

    @Override
    public Lineage with(Header header) {
      return new Lineage(header, location);
    }
  }

  /** Logs what a guard decided about an action that concerns the subject. */
  record Ruled(Header header, Ruling ruling) implements Command {
    public Ruled {
      if (ruling.action().equalsIgnoreCase(header.subject().id())) {
        throw Field.ACTION.rejection(
            Reason.INVALID_FIELD, "reaches the log in clear, so it cannot be the subject's id");
      }
    }

    @Override
    public String type() {
      return "decision";
    }

    @Override
    public Ruled with(Header header) {
      return new Ruled(header, ruling);
    }
  }

  static Write write(Subject subject, Memory memory) {
    return new Write(Header.of(subject), memory);
  }

  static Write write(String subject, Memory memory) {
    return write(Subject.of(subject), memory);
  }

  static Erase erase(Subject subject) {
    return new Erase(Header.of(subject));
  }

  static Erase erase(String subject) {
    return erase(Subject.of(subject));
  }

  static Order reopen(Subject subject) {
    return order(Verb.REOPEN, subject);
  }

  static Order reopen(String subject) {
    return reopen(Subject.of(subject));
  }

  static Order order(Verb verb, Subject subject) {
    return new Order(Header.of(subject), verb);
  }

  static Order order(Verb verb, String subject) {
    return order(verb, Subject.of(subject));
  }

  static Erase erasePurposes(Subject subject, String first, String... more) {
    return new Erase(Header.of(subject), Stream.concat(Stream.of(first), Stream.of(more)).toList());
  }

  static Link link(Subject subject, String alias) {
    return new Link(Header.of(subject), Subject.of(subject.tenant(), alias), true);
  }

  static Link unlink(Subject subject, String alias) {
    return new Link(Header.of(subject), Subject.of(subject.tenant(), alias), false);
  }

  static Lineage lineage(Subject subject, Location location) {
    return new Lineage(Header.of(subject), location);
  }

  static Ruled decision(Subject subject, Ruling ruling) {
    return new Ruled(Header.of(subject), ruling);
  }

  private static void requireOneTenant(Subject one, Subject other) {
    if (!one.tenant().equals(other.tenant())) {
      throw new IllegalArgumentException("one command cannot name people of two tenants");
    }
  }

  default Command withId(String id) {
    Header old = header();
    return with(new Header(old.subject(), id, old.ticket(), old.basis(), old.timeMs()));
  }

  default Command withTicket(UUID ticket) {
    Header old = header();
    return with(new Header(old.subject(), old.id(), ticket, old.basis(), old.timeMs()));
  }

  default Command withBasis(String basis) {
    Header old = header();
    return with(new Header(old.subject(), old.id(), old.ticket(), basis, old.timeMs()));
  }

  default Command withTime(Instant time) {
    Header old = header();
    return with(
        new Header(old.subject(), old.id(), old.ticket(), old.basis(), time.toEpochMilli()));
  }
}
