package dev.lethe.core.command;

import java.time.Instant;
import java.util.Objects;
import java.util.UUID;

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

  /** Stores a memory. An id given on either part becomes the id of both. */
  record Write(Header header, Memory memory) implements Command {
    public Write {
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
      return new Write(header, memory.withId(header.id()));
    }
  }

  /** Destroys the subject's memories and refuses later writes. */
  record Erase(Header header) implements Command {
    @Override
    public String type() {
      return "erase";
    }

    @Override
    public Erase with(Header header) {
      return new Erase(header);
    }
  }

  /** Accepts new writes about an erased subject. */
  record Reopen(Header header) implements Command {
    @Override
    public String type() {
      return "reopen";
    }

    @Override
    public Reopen with(Header header) {
      return new Reopen(header);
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

  static Reopen reopen(Subject subject) {
    return new Reopen(Header.of(subject));
  }

  static Reopen reopen(String subject) {
    return reopen(Subject.of(subject));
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
