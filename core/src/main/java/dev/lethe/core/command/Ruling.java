package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a guard decided about one action of an agent.
 *
 * @param action the name of a tool. It reaches the log in clear
 * @param arguments any text that stands for them. The log gets only its keyed digest
 * @param session names the task that the action belongs to, and is digested likewise
 */
public record Ruling(
    String action, Verdict verdict, @Nullable String arguments, @Nullable String session) {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,128}");

  /** A closed list, since it reaches the log in clear. */
  public enum Verdict {
    ALLOWED,
    OVER_BUDGET,
    LOOP,
    PROTECTED_PATH,
    PERSONAL_DATA,
    /** The guard could not tell what the action would do. */
    UNREADABLE;

    public String wire() {
      return Wire.of(this);
    }

    static Verdict ofWire(String wire) {
      return Wire.find(values(), Verdict::wire, wire.toLowerCase(Locale.ROOT))
          .orElseThrow(Verdict::unknown);
    }

    private static Rejection unknown() {
      List<String> all = Stream.of(values()).map(Verdict::wire).toList();
      return Field.VERDICT.rejection(
          Reason.INVALID_FIELD, "must be one of " + String.join(", ", all));
    }
  }

  public Ruling {
    checkAction(Field.ACTION.key, action);
  }

  /** Rejects a name that may not reach the log, as the value of the given field. */
  public static void checkAction(String field, String action) {
    if (!NAME.matcher(action).matches()) {
      throw new Rejection(
          Reason.INVALID_FIELD,
          "'" + field + "' must be 1 to 128 letters, digits, dots, hyphens and underscores");
    }
  }

  void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField(Field.ACTION.key, action);
    out.writeStringField(Field.VERDICT.key, verdict.wire());
    Json.writeOptional(out, Field.ARGUMENTS.key, arguments);
    Json.writeOptional(out, Field.SESSION.key, session);
  }

  @Override
  public String toString() {
    return "Ruling[" + verdict.wire() + "]";
  }
}
