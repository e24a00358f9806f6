package dev.lethe.store;

import dev.lethe.core.LetheException;

/** The job must stop and stay stopped: restarting it cannot help, and an operator has to act. */
public final class HaltException extends LetheException {
  private static final long serialVersionUID = 1L;

  public HaltException(String message) {
    super(message);
  }

  /** Says that the database cannot be trusted as it is. */
  public static HaltException needsRestore(String why) {
    return new HaltException(why + "; run `lethe restore`");
  }
}
