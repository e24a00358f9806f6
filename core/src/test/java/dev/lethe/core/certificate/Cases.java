package dev.lethe.core.certificate;

import static dev.lethe.core.certificate.SampleCertificates.ALIAS;
import static dev.lethe.core.certificate.SampleCertificates.ALIAS_SALT;
import static dev.lethe.core.certificate.SampleCertificates.ALICE;
import static dev.lethe.core.certificate.SampleCertificates.DEFERRAL;
import static dev.lethe.core.certificate.SampleCertificates.DESTROY;
import static dev.lethe.core.certificate.SampleCertificates.ERASE;
import static dev.lethe.core.certificate.SampleCertificates.FINAL;
import static dev.lethe.core.certificate.SampleCertificates.FORGER;
import static dev.lethe.core.certificate.SampleCertificates.ORIGIN;
import static dev.lethe.core.certificate.SampleCertificates.OTHER_LOG;
import static dev.lethe.core.certificate.SampleCertificates.P256;
import static dev.lethe.core.certificate.SampleCertificates.PART;
import static dev.lethe.core.certificate.SampleCertificates.SALT;
import static dev.lethe.core.certificate.SampleCertificates.SIGNER;
import static dev.lethe.core.certificate.SampleCertificates.about;
import static dev.lethe.core.certificate.SampleCertificates.file;
import static dev.lethe.core.certificate.SampleCertificates.large;
import static dev.lethe.core.certificate.SampleCertificates.log;
import static dev.lethe.core.certificate.SampleCertificates.noise;
import static dev.lethe.core.certificate.SampleCertificates.proving;
import static dev.lethe.core.certificate.SampleCertificates.signed;
import static dev.lethe.core.certificate.SampleCertificates.small;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.note.Note;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.StrictBase64;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Valid and forged certificates, on which the Java verifier and the web page must agree. */
public final class Cases {
  private final List<Case> all = new ArrayList<>();

  /**
   * One check.
   *
   * @param subject the id as it is typed, or null
   * @param expected if valid, the stage and then "all", "part" or "everyone"; otherwise a piece of
   *     the failure's message
   */
  public record Case(String name, String file, String subject, boolean valid, String expected) {
    @Override
    public String toString() {
      return name;
    }
  }

  private Cases() {}

  public static List<Case> all() {
    Cases cases = new Cases();
    cases.kinds();
    cases.lessThanAnErasure();
    cases.subjects();
    cases.signatures();
    cases.proofs();
    cases.entries();
    cases.files();
    return cases.all;
  }

  private void kinds() {
    valid("an erasure alone", proving(ERASE), ALICE, "anchored all");
    valid("an erasure and its final entry", small(), null, "final all");
    valid("ten million entries", large(), ALICE, "final all");
    valid(
        "clear input",
        proving(ERASE, FINAL.replace("\"destroyed\"", "\"no longer served\"")),
        ALICE,
        "final all");
    valid(
        "an uncovered store",
        proving(ERASE, FINAL.replace("shredded", "not covered")),
        ALICE,
        "final all");
    valid(
        "a field of a later release",
        proving(ERASE.replace("{", "{\"more\":[null,1.5,{}],")),
        ALICE,
        "anchored all");
    valid("everyone", signed(new byte[0], log(DESTROY, FINAL)), null, "final everyone");
    forged(
        "everyone, tied to a person",
        signed(new byte[0], log(DESTROY)),
        ALICE,
        "no subject can be tied");
    forged("everyone, with a salt", proving(DESTROY), null, "no subject can be tied");
  }

  private void lessThanAnErasure() {
    valid("some purposes", proving(PART), ALICE, "anchored part");
    valid(
        "one memory, final",
        proving(PART.replace("purposes", "memory"), FINAL),
        ALICE,
        "final part");
    valid("a deferral", proving(DEFERRAL), ALICE, "deferred all");
    valid(
        "a part's deferral",
        proving(DEFERRAL.replace("\"all\"", "\"memory\"")),
        ALICE,
        "deferred part");
    forged("a part that says all", proving(PART.replace("purposes", "all")), ALICE, "\"scope\"");
    forged(
        "a part without a scope",
        proving(PART.replace("\"scope\"", "\"more\"")),
        ALICE,
        "\"scope\"");
    forged("another person's part", proving(PART), "bob", "not for this subject");
    forged("another person's deferral", proving(DEFERRAL), "bob", "not for this subject");
    forged("a final deferral", proving(DEFERRAL, FINAL), ALICE, "never final");
    for (String lesser : List.of(PART, DEFERRAL)) {
      String promoted =
          proving(lesser)
              .replace(
                  StrictBase64.encode(lesser.getBytes(UTF_8)),
                  StrictBase64.encode(ERASE.getBytes(UTF_8)));
      forged("rewritten as an erasure", promoted, ALICE, "not in the signed log");
    }
  }

  private void subjects() {
    valid("an alias", signed(ALIAS_SALT, log(ERASE)), ALIAS, "anchored all");
    forged("another person", small(), "bob@example.com", "not for this subject");
    forged("the alias's salt", signed(ALIAS_SALT, log(ERASE)), ALICE, "not for this subject");
    forged("a short salt", signed(new byte[31], log(ERASE)), null, "salt is not 32 bytes");
    same(" Alice@Example.COM\u00a0", ALICE);
    same("\u0085\u2003alice\u3000", "alice");
    same("Zoe\u0308", "Zo\u00eb");
    same("J\u030c@example.com", "\u01f0@example.com");
    same("\u0130@example.com", "i\u0307@example.com");
    same("\u039f\u03a3@example.gr", "\u03bf\u03c2@example.gr");
    // A sigma is final after a letter and before none, with dots and accents skipped.
    same("ΟΣ-Α_ΟΣ_Α@example.gr", "ος-α_ος_α@example.gr");
    same("Α-Σ+Α1Σ+ΑΣ1Α@example.gr", "α-σ+α1σ+ας1α@example.gr");
    same("ΟΣ.Α+Α.Σ+ΟΣ:Α+ΟΣΣ@ΟΣ.GR", "οσ.α+α.ς+οσ:α+οσς@οσ.gr");
    same("123E4567-E89B-12D3-A456-426614174000", "123e4567-e89b-12d3-a456-426614174000");
    same("A@..c", "a@..c");
    same("A@\ud83d\ude00.c", "a@\ud83d\ude00.c");
    same("<img src=x>", "<img src=x>");
    for (String exact :
        List.of("Alice", "A@b", "A@.c", "A@b.", "A@b@c.d", "@B.c", "A b@c.d", "\ufeffalice")) {
      same(exact, exact);
      String folded = exact.toLowerCase(Locale.ROOT).replace("\ufeff", "");
      forged(exact + " for " + folded, about(folded), exact, "not for this subject");
    }
  }

  private void signatures() {
    SparseLog log = log(ERASE);
    String head = log.head(ORIGIN);
    String note = Note.sign(head, List.of(SIGNER));
    Function<String, String> under = other -> file(SALT, other, log.proven());
    // About every second signature has a number that DER pads.
    for (int i = 0; i < 6; i++) {
      valid(
          "P-256 alone, " + i, under.apply(Note.sign(head, List.of(P256))), ALICE, "anchored all");
    }
    valid(
        "an unknown key too",
        under.apply(Note.sign(head, List.of(FORGER, SIGNER))),
        ALICE,
        "anchored all");
    valid(
        "an extension line",
        under.apply(Note.sign(head + "more\n", List.of(SIGNER))),
        ALICE,
        "anchored all");
    forged(
        "a forger's key",
        under.apply(Note.sign(head, List.of(FORGER))),
        ALICE,
        "not signed by a trusted key");
    forged("no signature", under.apply(head + "\n"), ALICE, "not signed by a trusted key");
    forged(
        "another log's key",
        under.apply(Note.sign(head, List.of(OTHER_LOG))),
        ALICE,
        "origin is not the name");
    forged("a changed size", under.apply(note.replace("\n13\n", "\n14\n")), ALICE, "is invalid");
    String foreign = Note.sign("other\n", List.of(P256)).substring("other\n\n".length());
    forged("a good and a bad signature", under.apply(note + foreign), ALICE, "is invalid");
    for (Signer signer : List.of(SIGNER, P256)) {
      String good = Note.sign(head, List.of(signer));
      int start = good.lastIndexOf(' ') + 1;
      byte[] signature = Base64.getDecoder().decode(good.substring(start).strip());
      String longer = StrictBase64.encode(Arrays.copyOf(signature, signature.length + 1));
      forged(
          "a byte after " + signer.verifierKey().label(),
          under.apply(good.substring(0, start) + longer + "\n"),
          ALICE,
          "is invalid");
    }
    forged(
        "a hyphen for the dash",
        under.apply(note.replace('\u2014', '-')),
        ALICE,
        "malformed signature line");
    forged("CRLF in the note", under.apply(note.replace("\n", "\r\n")), ALICE, "not a signed note");
    forged(
        "101 signatures",
        under.apply(Note.sign(head, Collections.nCopies(101, SIGNER))),
        ALICE,
        "over 100 signatures");
    forged(
        "a padded size",
        under.apply(Note.sign(head.replace("\n13\n", "\n013\n"), List.of(SIGNER))),
        ALICE,
        "not a checkpoint");
    forged(
        "a history note",
        under.apply(Note.sign("lethe-anchor/1 0 0\n" + note, List.of(SIGNER))),
        ALICE,
        "not a checkpoint");
  }

  private void proofs() {
    for (long[] place :
        new long[][] {
          {0, 1}, {1, 2}, {6, 7}, {4, 5}, {7, 8}, {256, 257}, {(1L << 55) + 1, (1L << 56) + 3}
        }) {
      valid(
          "entry " + place[0] + " of " + place[1],
          signed(SALT, new SparseLog(place[1]).put(place[0], ERASE)),
          ALICE,
          "anchored all");
    }
    String file = proving(ERASE);
    String entry = StrictBase64.encode(ERASE.getBytes(UTF_8));
    String changed = StrictBase64.encode(ERASE.replace(":3,", ":4,").getBytes(UTF_8));
    forged("a changed entry", file.replace(entry, changed), ALICE, "not in the signed log");
    forged(
        "a changed index",
        file.replace("\"index\":4", "\"index\":5"),
        ALICE,
        "not in the signed log");
    forged(
        "an index past the end",
        file.replace("\"index\":4", "\"index\":13"),
        ALICE,
        "has no entry 13");
    forged(
        "a longer proof",
        file.replace("\"proof\":[", "\"proof\":[\"" + noise(32) + "\","),
        ALICE,
        "5 hashes where 4");
    forged(
        "no proof",
        file.replaceAll("\"proof\":\\[.*?]", "\"proof\":[]"),
        ALICE,
        "0 hashes where 4");
    forged(
        "a short hash",
        file.replaceFirst("(?<=\"proof\":\\[\")[^\"]+", noise(31)),
        ALICE,
        "not 32 bytes");
    String note = Note.sign(log(ERASE).head(ORIGIN), List.of(SIGNER));
    List<Certificate.Entry> spliced =
        List.of(log(ERASE).proven().get(0), log(ERASE, FINAL).proven().get(1));
    forged(
        "a final entry that was never logged",
        file(SALT, note, spliced),
        ALICE,
        "entry 9 is not in the signed log");
  }

  private void entries() {
    String write = ERASE.replace("\"erase\"", "\"write\"");
    forged("no entry", proving(), ALICE, "one erasure");
    forged("a write", proving(write), ALICE, "not an erasure");
    forged("a final entry alone", proving(FINAL), ALICE, "not an erasure");
    forged("a write as the final entry", proving(ERASE, write), ALICE, "not a final entry");
    forged(
        "another's final entry",
        proving(ERASE, FINAL.replace(":4,", ":3,")),
        ALICE,
        "another erasure");
    forged(
        "three entries",
        signed(SALT, log(ERASE, FINAL).put(11, FINAL)),
        ALICE,
        "at most one final");
    SparseLog early = log(ERASE).put(2, FINAL);
    String note = Note.sign(early.head(ORIGIN), List.of(SIGNER));
    forged(
        "a final entry that came first",
        file(SALT, note, List.of(early.proven().get(1), early.proven().get(0))),
        ALICE,
        "comes before");
    forged("a later version", proving(ERASE.replace("\"v\":1", "\"v\":2")), ALICE, "version 2");
    forged("a count as text", proving(ERASE.replace(":3,", ":\"3\",")), ALICE, "\"memories\"");
    forged("a count with a point", proving(ERASE.replace(":3,", ":3.0,")), ALICE, "\"memories\"");
    forged(
        "a vague time",
        proving(ERASE.replace("2027-01-02T10:00:00Z", "Jan 2 2027")),
        ALICE,
        "\"receivedAt\"");
    forged(
        "two types",
        proving(write.replace("}", ",\"t\\u0079pe\":\"erase\"}")),
        ALICE,
        "same field twice");
    forged(
        "input that was kept",
        proving(ERASE, FINAL.replace("\"destroyed\"", "\"kept\"")),
        ALICE,
        "\"input\"");
  }

  private void files() {
    String file = small();
    valid(
        "a BOM and CRLF",
        "\ufeff" + file.replace(",\"", ",\r\n\"") + "\r\n\r\n",
        ALICE,
        "final all");
    forged("a list", "[" + file + "]", null, "not a JSON object");
    forged("cut short", file.substring(0, 200), null, "not valid JSON");
    forged(
        "too deep",
        "{\"format\":" + "[".repeat(50_000) + "]".repeat(50_000) + "}",
        null,
        "not valid JSON");
    forged("too long", file + " ".repeat(Certificate.MAX_BYTES), null, "is over");
    forged("a later format", file.replace("certificate/1", "certificate/2"), null, "\"format\"");
    forged(
        "a stage of its own",
        "{\"stage\":\"final\"," + file.substring(1),
        null,
        "a field other than");
    forged(
        "a key of its own",
        "{\"key\":\"" + FORGER.verifierKey() + "\"," + file.substring(1),
        null,
        "a field other than");
    forged("a prototype", "{\"__proto__\":{}," + file.substring(1), null, "a field other than");
    forged("entries twice", "{\"entries\":[]," + file.substring(1), null, "same field twice");
    forged("a negative index", file.replace("\"index\":4", "\"index\":-4"), null, "\"index\"");
    forged("a null hash", file.replace("\"proof\":[", "\"proof\":[null,"), null, "\"proof\"");
    forged(
        "unpadded base64",
        file.replace("=\",\"checkpoint", "\",\"checkpoint"),
        null,
        "not canonical base64");
  }

  private void same(String typed, String canonical) {
    valid(typed + " as " + canonical, about(canonical), typed, "anchored all");
  }

  private void valid(String name, String file, String subject, String claim) {
    all.add(new Case(name, file, subject, true, claim));
  }

  private void forged(String name, String file, String subject, String cause) {
    all.add(new Case(name, file, subject, false, cause));
  }
}
