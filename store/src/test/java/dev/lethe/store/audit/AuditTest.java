package dev.lethe.store.audit;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.input.Lane;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.vault.FakeKms;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditTest {
  private static final String ALICE = "alice@example.com";

  @AutoClose final Site site = new Site();
  @TempDir Path dir;

  @Test
  void keyAndSealedRecordInAnyKindOfBackupOpenAtAnchoredAndNotOnceFinal() throws IOException {
    Steps job = site.start();
    byte[] sealed = site.seal(Command.write(ALICE, Memory.ofText("allergic to peanuts")));
    site.send(Lane.WRITES, null, sealed);
    site.write("bob@example.com", "bob's");
    job.commit();
    List<byte[]> rows =
        site.store()
            .db()
            .get(tx -> tx.list("SELECT wrapped FROM lethe.keyring", row -> row.getBytes(1)));
    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    rows.forEach(raw::writeBytes);
    byte[] dump =
        rows.stream()
            .map(row -> "1\t\\\\x" + HexFormat.of().formatHex(row) + "\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8);
    Files.write(dir.resolve("raw"), raw.toByteArray());
    Files.write(dir.resolve("dump.sql"), dump);
    Files.write(dir.resolve("dump.sql.gz"), gzip(dump));
    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(dir.resolve("nested.zip")))) {
      zip.putNextEntry(new ZipEntry("raw.gz"));
      zip.write(gzip(raw.toByteArray()));
    }
    Files.write(dir.resolve("segment"), sealed);
    site.erase(ALICE);
    job.commit().anchor();

    for (String backup : List.of("raw", "dump.sql", "dump.sql.gz", "nested.zip")) {
      assertThat(audit(ALICE, dir.resolve(backup)).findings())
          .as(backup)
          .extracting(Audit.Finding::detail)
          .containsExactly("an erased key still opens");
    }
    assertThat(audit(ALICE, dir.resolve("segment")).findings())
        .extracting(Audit.Finding::kind)
        .containsExactly("sealed-record");

    job.settle();
    Audit.Report after = audit(ALICE, dir, site.folder.resolve("keyring"));
    assertThat(after.findings()).isEmpty();
    assertThat(after.notChecked()).isEmpty();
    assertThat(after.wrappedKeys()).isGreaterThan(4L * rows.size());
    assertThat(after.sealedRecords()).isEqualTo(1);
    assertThat(audit("bob@example.com", site.folder.resolve("keyring")).findings())
        .extracting(Audit.Finding::detail)
        .containsExactly("the subject's present key opens");
  }

  @Test
  void keysOfAliasesGroupsAndNotesAndReplacedOnesCountAsTheSubjects() throws IOException {
    Steps job = site.start();
    byte[] sealed =
        site.seal(Command.write("carol", Memory.ofText("shared")).sharedWith("slack:1"));
    site.send(Lane.WRITES, null, sealed);
    site.send(Command.write("slack:1", Memory.ofText("aliased").withId("m")));
    site.send(Command.link(Subject.of(ALICE), "slack:1"));
    job.commit();
    Files.write(dir.resolve("segment"), sealed);
    List<byte[]> rows =
        site.store()
            .db()
            .get(tx -> tx.list("SELECT wrapped FROM lethe.keyring", row -> row.getBytes(1)));
    for (int i = 0; i < rows.size(); i++) {
      Files.write(dir.resolve("row-" + i), rows.get(i));
    }

    site.send(Command.order(Verb.FORGET, ALICE).withId("m"));
    job.commit().anchor();
    Audit.Report forgotten = audit(ALICE, dir);
    assertThat(forgotten.notChecked()).containsOnlyKeys("the aliases' ids in clear");
    assertThat(forgotten.findings())
        .extracting(finding -> finding.detail().replaceAll(" (from|opens|still|about).*", ""))
        .containsExactlyInAnyOrder(
            "a key",
            "a key",
            "the subject's present key",
            "the subject's present key",
            "a command");

    site.erase(ALICE);
    job.commit().anchor();
    assertThat(audit(ALICE, dir).findings())
        .extracting(finding -> finding.detail().replaceAll(" (opens|still|about).*", ""))
        .containsExactlyInAnyOrder(
            "an erased key",
            "an erased key",
            "the key of their notes",
            "the key of their notes",
            "a command");

    job.settle();
    assertThat(audit(ALICE, dir).findings()).isEmpty();
  }

  @Test
  void clearTracesAreFoundInEachEncodingAndWhatCannotBeReadIsListed() throws IOException {
    site.start();
    Files.writeString(dir.resolve("upper"), "to: Alice@Example.com");
    Files.writeString(dir.resolve("wide"), ALICE, UTF_16LE);
    Files.writeString(dir.resolve("hex"), HexFormat.of().formatHex(ALICE.getBytes(UTF_8)));
    Files.write(
        dir.resolve("base64"), Base64.getEncoder().encode(("x" + ALICE + "y").getBytes(UTF_8)));
    Files.writeString(dir.resolve("astride"), " ".repeat((16 << 20) - 4) + "peanut allergy");
    Files.write(dir.resolve("backup.zst"), HexFormat.of().parseHex("28b52ffd0000"));
    Files.write(dir.resolve("cut.gz"), Arrays.copyOf(gzip(ALICE.getBytes(UTF_8)), 14));

    Audit.Report report =
        Audit.run(
            site.store(),
            Subject.of(ALICE),
            List.of("peanut allergy", "nut"),
            List.of(dir),
            bytes -> {});

    assertThat(report.findings())
        .extracting(f -> Path.of(f.file()).getFileName().toString(), Audit.Finding::detail)
        .containsExactlyInAnyOrder(
            tuple("upper", "the subject's id in UTF-8"),
            tuple("wide", "the subject's id in UTF-16"),
            tuple("hex", "the subject's id in hexadecimal"),
            tuple("base64", "the subject's id in base64"),
            tuple("astride", "text 1 in UTF-8"));
    assertThat(report.notChecked())
        .containsOnlyKeys(
            "text 2", dir.resolve("backup.zst").toString(), dir.resolve("cut.gz").toString());
  }

  @Test
  void rootWhoseDeletionIsPendingIsListedAsNotChecked() {
    try (FakeKms kms = new FakeKms()) {
      site.vaults = () -> kms.vault("test", false);
      Steps job = site.start();
      site.erase(ALICE);
      job.until(() -> site.status(ALICE).blockedBy().contains("due at"));

      assertThat(audit(ALICE, site.folder.resolve("keyring")).notChecked().values())
          .containsExactly("its deletion is pending, and can still be cancelled");
    }
  }

  private Audit.Report audit(String subject, Path... paths) {
    return Audit.run(site.store(), Subject.of(subject), List.of(), List.of(paths), bytes -> {});
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
