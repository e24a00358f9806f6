package dev.lethe.core;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Bytes failed a check: a signature, a proof, an authentication tag or their own format. */
public class IntegrityException extends LetheException {
  private static final long serialVersionUID = 1L;

  public IntegrityException(String message) {
    super(message);
  }

  public IntegrityException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Writes the report of a check that has failed into an open object. */
  public void writeInvalid(JsonGenerator out) throws IOException {
    out.writeBooleanField("valid", false);
    out.writeStringField("reason", getMessage());
  }
}
