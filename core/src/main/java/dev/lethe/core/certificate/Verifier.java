package dev.lethe.core.certificate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.certificate.Certificate.Entry;
import dev.lethe.core.certificate.Verdict.Finality;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.merkle.Merkle;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Checks a certificate with nothing but the log's public key. */
public final class Verifier {
  private static final Set<String> INPUT_STATES = Set.of("destroyed", "no longer served");

  private Verifier() {}

  /**
   * Returns what the certificate proves.
   *
   * @param canonicalSubjectId if given, the erasure must be this subject's, or cover it as an alias
   * @throws IntegrityException if any part of the certificate fails
   */
  public static Verdict verify(
      Certificate certificate, List<VerifierKey> trusted, @Nullable String canonicalSubjectId) {
    Checkpoint checkpoint = Checkpoint.verify(certificate.checkpoint(), trusted);
    List<Entry> entries = certificate.entries();
    if (entries.isEmpty() || entries.size() > 2) {
      throw new IntegrityException("a certificate holds one erasure and at most one final entry");
    }
    long index = entries.get(0).index();
    Fields erasure = prove(entries.get(0), checkpoint);
    String type = erasure.text("type");
    boolean everyone = type.equals("destroy");
    boolean deferred = type.equals("deferral");
    if (everyone) {
      checkNoSubject(certificate.subjectSalt(), canonicalSubjectId);
    } else if (type.equals("erase") || type.equals("erase-part") || deferred) {
      checkSubject(erasure, certificate.subjectSalt(), canonicalSubjectId);
    } else {
      throw new IntegrityException(erasure.what() + " is not an erasure");
    }
    if (deferred && entries.size() > 1) {
      throw new IntegrityException("a deferral is never final");
    }
    return new Verdict(
        checkpoint.origin(),
        checkpoint.size(),
        index,
        scope(erasure),
        everyone ? null : erasure.time("receivedAt"),
        erasure.time("committedAt"),
        everyone ? null : erasure.text("basis"),
        everyone || deferred ? null : erasure.count("memories"),
        erasure.values(),
        entries.size() == 1 ? null : finality(entries.get(1), checkpoint, index));
  }

  private static String scope(Fields erasure) {
    Set<String> allowed =
        switch (erasure.text("type")) {
          case "erase-part" -> Set.of("purposes", "memory");
          case "deferral" -> Set.of("all", "purposes", "memory");
          default -> Set.of();
        };
    if (allowed.isEmpty()) {
      return "all";
    }
    if (!allowed.contains(erasure.text("scope"))) {
      throw erasure.invalid("scope", "one of " + new TreeSet<>(allowed));
    }
    return erasure.text("scope");
  }

  private static Fields prove(Entry entry, Checkpoint checkpoint) {
    Merkle.verifyInclusion(
        entry.index(),
        checkpoint.size(),
        Merkle.leafHash(entry.entry()),
        entry.proof(),
        checkpoint.root());
    Fields fields = Fields.parse("entry " + entry.index(), entry.entry());
    if (fields.count("v") != 1) {
      throw new IntegrityException(
          fields.what() + " has version " + fields.count("v") + ", unknown to this verifier");
    }
    return fields;
  }

  private static void checkNoSubject(byte[] salt, @Nullable String subjectId) {
    if (salt.length > 0 || subjectId != null) {
      throw new IntegrityException(
          "the certificate is for the erasure of everyone: no subject can be tied to it");
    }
  }

  private static void checkSubject(Fields erasure, byte[] salt, @Nullable String subjectId) {
    if (salt.length != Secret.KEY_BYTES) {
      throw new IntegrityException("the subject's salt is not " + Secret.KEY_BYTES + " bytes long");
    }
    List<byte[]> covered = new ArrayList<>(List.of(erasure.bytes("subject")));
    if (subjectId == null) {
      return;
    }
    if (erasure.values().containsKey("aliases")) {
      covered.addAll(erasure.bytesList("aliases"));
    }
    try (Secret key = Secret.of(salt.clone())) {
      byte[] ref = key.mac(subjectId.getBytes(UTF_8));
      if (covered.stream().noneMatch(other -> Arrays.equals(other, ref))) {
        throw new IntegrityException("the certificate is not for this subject");
      }
    }
  }

  private static Finality finality(Entry entry, Checkpoint checkpoint, long erasure) {
    Fields fields = prove(entry, checkpoint);
    if (!fields.text("type").equals("final")) {
      throw new IntegrityException(fields.what() + " is not a final entry");
    }
    if (fields.count("erasure") != erasure) {
      throw new IntegrityException(fields.what() + " is the final entry of another erasure");
    }
    if (entry.index() <= erasure) {
      throw new IntegrityException(fields.what() + " comes before the erasure that it names");
    }
    if (!INPUT_STATES.contains(fields.text("input"))) {
      throw fields.invalid("input", "\"destroyed\" or \"no longer served\"");
    }
    return new Finality(
        entry.index(),
        fields.time("at"),
        fields.count("rotation"),
        fields.text("destroyedRoot"),
        fields.text("input"),
        fields.list("stores"));
  }
}
