package dev.lethe.core.certificate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.Note;
import dev.lethe.core.note.P256Signer;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.StrictBase64;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keys, entries, and the certificates that are made of them. */
public final class SampleCertificates {
  public static final String ALICE = "alice@example.com";
  static final String ALIAS = "slack:U024BE7LH";
  static final String ORIGIN = "example.com/lethe";
  static final byte[] SALT = Primitives.sha256(new byte[] {1});
  static final byte[] ALIAS_SALT = Primitives.sha256(new byte[] {2});
  static final Signer SIGNER = LocalSigner.generate(ORIGIN);
  static final Signer P256 = p256();
  static final Signer OTHER_LOG = LocalSigner.generate("example.org/other");
  static final Signer FORGER = LocalSigner.generate(ORIGIN);

  /** The keys to trust, as a file's text. */
  public static final String KEYS =
      Stream.of(SIGNER, P256, OTHER_LOG)
          .map(signer -> signer.verifierKey() + "\n")
          .collect(Collectors.joining());

  static final String ERASE =
      """
      {"v":1,"type":"erase","subject":"%s","receivedAt":"2027-01-02T10:00:00Z",\
      "sentAt":"2027-01-02T10:00:00.412Z","committedAt":"2027-01-02T10:00:01.067Z",\
      "basis":"gdpr-17","memories":3,"request":"%s","aliases":["%s"],"generation":1,\
      "sealedSalt":"%s","from":"commands/3/1207"}"""
          .formatted(ref(SALT, ALICE), noise(16), ref(ALIAS_SALT, ALIAS), noise(60));
  static final String PART = ERASE.replace("\"erase\"", "\"erase-part\",\"scope\":\"purposes\"");
  static final String DEFERRAL =
      ERASE
          .replace("\"erase\"", "\"deferral\",\"scope\":\"all\"")
          .replace("\"memories\":3", "\"holds\":[1,2]");
  static final String DESTROY =
      "{\"v\":1,\"type\":\"destroy\",\"committedAt\":\"2027-01-02T10:00:01Z\",\"subjects\":12}";
  static final String FINAL =
      """
      {"v":1,"type":"final","erasure":4,"at":"2027-01-02T10:00:09.530Z","rotation":7,\
      "destroyedRoot":"root-525605eb-6-91c2e07d","input":"destroyed","stores":[\
      {"store":"graph","state":"deleted","count":2},{"store":"archive","state":"shredded"}]}""";

  private SampleCertificates() {}

  /** Returns a final certificate from ten million entries, whose two proofs share no hash. */
  public static String large() {
    SparseLog log = new SparseLog(10_000_000);
    log.put(4, ERASE).put(9_000_000, FINAL);
    return file(SALT, Note.sign(log.head(ORIGIN), List.of(SIGNER, P256)), log.proven());
  }

  /** Returns a small final certificate about {@link #ALICE}. */
  public static String small() {
    return proving(ERASE, FINAL);
  }

  static String about(String id) {
    return proving(ERASE.replace(ref(SALT, ALICE), ref(SALT, id)));
  }

  static String proving(String... entries) {
    return signed(SALT, log(entries));
  }

  /** Puts the entries at 4 and 9, in a log of 13. */
  static SparseLog log(String... entries) {
    SparseLog log = new SparseLog(13);
    for (int i = 0; i < entries.length; i++) {
      log.put(4 + 5L * i, entries[i]);
    }
    return log;
  }

  static String signed(byte[] salt, SparseLog log) {
    return file(salt, Note.sign(log.head(ORIGIN), List.of(SIGNER)), log.proven());
  }

  static String file(byte[] salt, String note, List<Certificate.Entry> entries) {
    return new String(new Certificate(salt, note, entries).toJson(), UTF_8);
  }

  static String ref(byte[] salt, String id) {
    return StrictBase64.encode(Secret.of(salt.clone()).mac(id.getBytes(UTF_8)));
  }

  static String noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return StrictBase64.encode(bytes);
  }

  private static Signer p256() {
    try {
      return P256Signer.generate(ORIGIN);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
