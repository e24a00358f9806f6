package dev.lethe.store.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Subject;
import dev.lethe.core.seal.Opener;
import dev.lethe.core.seal.SealedRecord;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/** Looks in files for clear traces of a subject, and tries the surviving keys on what it finds. */
public final class Audit {
  /**
   * Something that gives the subject away.
   *
   * @param kind {@code clear-text}, {@code key} or {@code sealed-record}
   */
  public record Finding(String file, String kind, String detail) {}

  /**
   * What an audit found, and how far it could look.
   *
   * @param notChecked why, for each file, root or text that could not be checked
   */
  public record Report(
      long files,
      long bytes,
      long wrappedKeys,
      long sealedRecords,
      List<Finding> findings,
      Map<String, String> notChecked) {}

  private final Pepper pepper;
  private final Reach reach;
  private final Map<String, Needles> needles = new LinkedHashMap<>();
  private final Map<String, String> notChecked = new TreeMap<>();
  private final Set<Finding> findings = new LinkedHashSet<>();
  private long sealedRecords;

  private Audit(Store store, Subject subject, List<String> texts) {
    pepper = store.pepper();
    reach = store.db().get(tx -> new Reach(tx, pepper, pepper.identify(subject).ref()));
    if (reach.hasAliases()) {
      notChecked.put("the aliases' ids in clear", "give each as a text to look for");
    }
    lookFor("the subject's id", subject.id());
    for (int i = 0; i < texts.size(); i++) {
      lookFor("text " + (i + 1), texts.get(i));
    }
  }

  /**
   * Audits files and folders.
   *
   * @param texts other texts of the subject's to look for
   * @param progress told the number of bytes in each piece read
   */
  public static Report run(
      Store store, Subject subject, List<String> texts, List<Path> paths, LongConsumer progress) {
    Audit audit = new Audit(store, subject, texts);
    try (KeyHoard hoard = new KeyHoard(audit.reach.refs())) {
      FileScan scan =
          new FileScan(
              paths,
              window -> {
                audit.searchClear(window);
                hoard.collect(window);
                audit.sealedRecords += sealedStarts(window).size();
                progress.accept(window.own());
              });
      audit.notChecked.putAll(scan.unread());
      hoard
          .open(store)
          .forEach(
              root ->
                  audit.notChecked.put(
                      root, "its deletion is pending, and can still be cancelled"));
      for (KeyHoard.Opened leaf : hoard.leaves()) {
        audit
            .reach
            .judge(store, leaf)
            .ifPresent(detail -> audit.findings.add(new Finding(leaf.file(), "key", detail)));
      }
      if (audit.sealedRecords > 0) {
        try (Opener opener = new Opener(hoard::ingestKey)) {
          FileScan unused = new FileScan(paths, window -> audit.openSealed(window, opener));
        }
      }
      return new Report(
          scan.files(),
          scan.bytes(),
          hoard.seen(),
          audit.sealedRecords,
          List.copyOf(audit.findings),
          audit.notChecked);
    }
  }

  private void lookFor(String name, String text) {
    if (text.getBytes(UTF_8).length < Needles.MIN_BYTES) {
      notChecked.put(name, "under " + Needles.MIN_BYTES + " bytes, so it would match by chance");
    } else {
      needles.put(name, new Needles(text));
    }
  }

  private void searchClear(FileScan.Window window) {
    String lowerCase = window.text().toLowerCase(Locale.ROOT);
    needles.forEach(
        (name, forms) ->
            forms
                .foundIn(lowerCase)
                .forEach(
                    encoding ->
                        findings.add(
                            new Finding(window.file(), "clear-text", name + " in " + encoding))));
  }

  private void openSealed(FileScan.Window window, Opener opener) {
    byte[] bytes = window.bytes();
    for (int at : sealedStarts(window)) {
      byte[] record = Arrays.copyOfRange(bytes, at, at + SealedRecord.length(bytes, at));
      try {
        if (opener.open(record).subjects().stream()
            .anyMatch(id -> reach.isId(pepper.identify(id).ref()))) {
          findings.add(
              new Finding(window.file(), "sealed-record", "a command about the subject opens"));
        }
      } catch (Rejection closed) {
        // No surviving key opens it, which is what an audit hopes for.
      }
    }
  }

  private static List<Integer> sealedStarts(FileScan.Window window) {
    byte[] bytes = window.bytes();
    List<Integer> starts = new ArrayList<>();
    int at = SealedRecord.find(bytes, 0, bytes.length);
    for (; at >= 0 && at < window.own(); at = SealedRecord.find(bytes, at + 1, bytes.length)) {
      starts.add(at);
    }
    return starts;
  }
}
