package dev.lethe.core.command;

import dev.lethe.core.LetheException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Bad input. It never has a cause, because the messages of parsers quote what they read. */
public final class Rejection extends LetheException {
  private static final long serialVersionUID = 1L;

  private final String code;
  private final String text;
  private final @Nullable UUID ticket;

  // An id can be personal, and Flink serializes exceptions.
  private final transient @Nullable String id;

  public Rejection(String code, String message) {
    this(new Reason(code, message), null, null);
  }

  public Rejection(Reason reason, @Nullable UUID ticket, @Nullable String id) {
    super(reason.message());
    this.code = reason.code();
    this.text = reason.message();
    this.ticket = ticket;
    this.id = id;
  }

  public Reason reason() {
    return new Reason(code, text);
  }

  /** Returns the command's ticket, if it could be read. */
  public @Nullable UUID ticket() {
    return ticket;
  }

  /** Returns the command's id, if it could be read. It may be personal: never store or log it. */
  public @Nullable String id() {
    return id;
  }
}
