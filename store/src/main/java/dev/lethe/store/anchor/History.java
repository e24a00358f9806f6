package dev.lethe.store.anchor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.merkle.TileId;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.Note;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.objects.ObjectStore;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Every checkpoint ever signed, numbered without gaps. Only a name's first version counts.
 *
 * <p>Each object is a note around the checkpoint that also signs its number. Otherwise a copy of an
 * old checkpoint at the next free number would pass for the newest.
 */
final class History {
  private static final String FORMAT = "lethe-anchor/1";

  // The spaces keep the first line from being an origin, so this cannot pass for a checkpoint.
  private static final Pattern TEXT =
      Pattern.compile(FORMAT + " (\\d{1,18}) (\\d{1,18})\n(.*)", Pattern.DOTALL);

  private record Item(Anchor anchor, long oldSize) {}

  private final ObjectStore store;
  private final String origin;
  private final List<VerifierKey> trusted;
  private final AtomicLong highestSeen = new AtomicLong(-1);

  History(ObjectStore store, String origin, List<VerifierKey> trusted) {
    this.store = store;
    this.origin = origin;
    this.trusted = trusted.stream().filter(key -> key.name().equals(origin)).toList();
  }

  /** Finds the last number in use by doubling a step, then halving it. */
  Optional<Anchor> last() {
    long used = highestSeen.get();
    long step = 1;
    for (; exists(used + step); step *= 2) {
      used += step;
    }
    for (step /= 2; step > 0; step /= 2) {
      if (exists(used + step)) {
        used += step;
      }
    }
    return used < 0 ? Optional.empty() : Optional.of(load(used));
  }

  boolean exists(long sequence) {
    return !store.versions(name(sequence)).isEmpty();
  }

  Anchor load(long sequence) {
    return read(sequence).anchor();
  }

  /** Returns the size of the anchor before this one, without needing that anchor's key. */
  long sizeBefore(Anchor anchor) {
    return read(anchor.sequence()).oldSize();
  }

  /** Signs the checkpoint and tries to take the number. Returns whichever anchor then has it. */
  Anchor claim(long sequence, long oldSize, Checkpoint next, List<? extends Signer> signers) {
    String note = next.sign(signers);
    // An anchor that this log cannot read back would end it for good.
    verify(note);
    String text = FORMAT + " " + sequence + " " + oldSize + "\n" + note;
    return store
        .claim(name(sequence), Note.sign(text, signers).getBytes(UTF_8))
        .map(versionId -> seen(new Anchor(sequence, next, note, versionId)))
        .orElseGet(() -> load(sequence));
  }

  Checkpoint verify(String note) {
    return Checkpoint.verify(note, trusted);
  }

  private Item read(long sequence) {
    String name = name(sequence);
    String versionId =
        store.versions(name).stream()
            .findFirst()
            .orElseThrow(() -> new IntegrityException(name + " is missing from " + store));
    String signed = new String(store.get(name, versionId, Checkpoint.MAX_NOTE_BYTES), UTF_8);
    try {
      Matcher text = TEXT.matcher(Note.open(signed, trusted).text());
      if (!text.matches() || Long.parseLong(text.group(1)) != sequence) {
        throw new IntegrityException("it was signed for another place or in an unknown format");
      }
      Anchor anchor = new Anchor(sequence, verify(text.group(3)), text.group(3), versionId);
      return new Item(seen(anchor), Long.parseLong(text.group(2)));
    } catch (IntegrityException e) {
      throw new IntegrityException(
          name + " in " + store + " is not an anchor of " + origin + ": " + e.getMessage(), e);
    }
  }

  private Anchor seen(Anchor anchor) {
    highestSeen.accumulateAndGet(anchor.sequence(), Math::max);
    return anchor;
  }

  private static String name(long sequence) {
    return "history/" + TileId.numberPath(sequence);
  }
}
