package dev.lethe.store.dossier;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.Wire;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Ref;
import java.io.IOException;
import java.util.List;

/**
 * A hold that would defer a person's erasure.
 *
 * @param index its place in the log
 */
public record Hold(long index, String at, String basis, Through through) {
  /** Whom the hold was put on. */
  public enum Through {
    SUBJECT,
    ALIAS,
    /** Someone with whom the person shares a memory. */
    CO_SUBJECT
  }

  static Hold of(long index, Entry.Held entry, List<Ref> ids) {
    int place = ids.indexOf(entry.subject());
    Through own = place == 0 ? Through.SUBJECT : Through.ALIAS;
    return new Hold(index, entry.at(), entry.basis(), place < 0 ? Through.CO_SUBJECT : own);
  }

  void writeFields(JsonGenerator out) throws IOException {
    writeThrough(out);
    out.writeNumberField("entry", index);
    out.writeStringField("at", at);
    out.writeStringField("basis", basis);
  }

  /** Leaves out why and when someone else is held, and the entry that would lead to them. */
  void writeForSubject(JsonGenerator out) throws IOException {
    if (through == Through.CO_SUBJECT) {
      writeThrough(out);
    } else {
      writeFields(out);
    }
  }

  private void writeThrough(JsonGenerator out) throws IOException {
    out.writeStringField("through", Wire.of(through));
  }
}
