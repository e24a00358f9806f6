package dev.lethe.cli.doctor;

import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.objects.S3Store;
import dev.lethe.store.vault.RootState;
import java.util.LinkedHashSet;
import java.util.List;
import org.apache.flink.configuration.Configuration;

/** The signing keys, the write-once storage and the vault. */
final class KeyChecks {
  private final Store store;
  private final Configuration options;

  KeyChecks(Store store, Configuration options) {
    this.store = store;
    this.options = options;
  }

  void signing(Check check) {
    String origin = store.policy().origin();
    for (Signer signer : store.backends().signers()) {
      VerifierKey key = signer.verifierKey();
      if (!key.name().equals(origin)) {
        check.problem(
            "a signing key is named %s, and the log %s".formatted(key.name(), origin),
            "correct lethe.log.origin, or make a key with `lethe keygen --name " + origin + "`");
      } else if (!store.backends().verifierKeys().contains(key)) {
        check.problem(
            "a signing key is missing from the file lethe.log.verifier-keys",
            "add this line to it: " + key);
      }
    }
  }

  void storage(Check check) {
    String log = options.get(LetheOptions.LOG_LOCATION).replaceAll("/+$", "");
    String exports = options.get(LetheOptions.EXPORT_LOCATION).replaceAll("/+$", "");
    if (log.equals(exports)) {
      check.problem(
          "the keyring exports lie in the log, which is meant to be published",
          "give lethe.keyring.export-location a place of its own");
    }
    for (String location : new LinkedHashSet<>(List.of(log, exports))) {
      if (!location.startsWith("s3://")) {
        check.warning(
            location + " is a folder, so whoever can write there can delete from it",
            "use an S3 bucket with Object Lock");
      } else if (options.get(LetheOptions.LOCK_MODE) == S3Store.LockMode.GOVERNANCE) {
        check.warning(
            location + " is locked in governance mode, which an administrator can lift",
            "set lethe.aws.lock-mode: compliance");
      }
    }
    // Opening a bucket checks its Object Lock configuration.
    store.backends().anchorStore().close();
    store.backends().exportStore().close();
  }

  void vault(Check check) {
    store.pepper();
    Head head = store.db().get(Head::read);
    if (!head.condition().equals(Head.LIVE)) {
      return; // The check of the log says why.
    }
    RootState state = store.vault().state(head.root());
    // A rotation can replace the root between the two looks.
    if (state instanceof RootState.Live || !store.db().get(Head::read).root().equals(head.root())) {
      store.keyring().read((tx, paths) -> true);
    } else {
      check.problem(
          "the root %s, which opens every key in this database, is %s"
              .formatted(
                  head.root(), state instanceof RootState.Dying ? "being destroyed" : "gone"),
          "if the database is an old copy, run `lethe restore`. Otherwise cancel the root's"
              + " deletion at once, or put the vault's mirror back");
    }
  }
}
