package dev.lethe.store.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Store;
import dev.lethe.store.keyring.KeyRow;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.keyring.Tree;
import dev.lethe.store.vault.RootGoneException;
import dev.lethe.store.vault.RootState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Every wrapped key that was found and could matter, and those that the living roots open. */
public final class KeyHoard implements AutoCloseable {
  private static final String RAW = new String(KeyRow.magic(), ISO_8859_1);
  private static final String HEX = HexFormat.of().formatHex(KeyRow.magic());
  private static final String BASE64 =
      Base64.getEncoder().encodeToString(KeyRow.magic()).substring(0, 5);
  private static final Pattern HEX_RUN = Pattern.compile("(?:[0-9a-f]{2}){1,1024}+");
  private static final Pattern BASE64_RUN = Pattern.compile("[A-Za-z0-9+/]{1,2048}+={0,2}");

  private record Found(KeyRow row, String file) {}

  /** A leaf that opened, and where it was found. */
  public record Opened(Owner owner, Secret key, String file) {}

  private final Set<Ref> owners;
  private final Map<ByteBuffer, Found> rows = new HashMap<>();
  private final Map<Long, List<Secret>> inner = new HashMap<>();
  private final List<Opened> leaves = new ArrayList<>();
  private long seen;

  public KeyHoard(Set<Ref> owners) {
    this.owners = owners;
  }

  /** Takes a key that is from no file. */
  public void add(KeyRow row) {
    rows.putIfAbsent(ByteBuffer.wrap(row.wrapped()), new Found(row, ""));
  }

  /** Collects the keys in a window: as stored, as a SQL dump spells them, and as JSON does. */
  void collect(FileScan.Window window) {
    byte[] bytes = window.bytes();
    window.find(
        window.text(), RAW, at -> keep(ByteBuffer.wrap(bytes, at, bytes.length - at), window));
    window.find(
        window.text(),
        HEX,
        at -> keep(ByteBuffer.wrap(HexFormat.of().parseHex(run(HEX_RUN, window, at))), window));
    window.find(
        window.text(),
        BASE64,
        at -> {
          String run = run(BASE64_RUN, window, at);
          keep(
              ByteBuffer.wrap(
                  Base64.getDecoder()
                      .decode(run.substring(0, run.length() / 4 * 4).replace("=", "A"))),
              window);
        });
  }

  /** Returns how many wrapped keys were seen, anyone's, counting each copy. */
  long seen() {
    return seen;
  }

  /**
   * Opens all that can be opened, with the help of the live database's keys.
   *
   * @return the roots that could not be tried because their deletion is pending
   */
  public List<String> open(Store store) {
    List<Long> ids = rows.values().stream().map(found -> found.row().id()).toList();
    store.db().get(tx -> KeyRow.reaching(tx, ids)).forEach(this::add);
    Map<Boolean, List<String>> roots =
        new RootNames(store.pepper())
            .in(store.vault()).stream()
                .collect(
                    Collectors.partitioningBy(
                        root -> store.vault().state(root) instanceof RootState.Live));
    List<String> live = requireNonNull(roots.get(true));
    // Ids rise from the top down, so one pass in their order reaches the fixed point.
    for (Found found :
        rows.values().stream().sorted(Comparator.comparingLong(f -> f.row().id())).toList()) {
      KeyRow row = found.row();
      if (row.id() == Tree.TOP) {
        live.forEach(root -> attempt(found, () -> row.unwrap(store.vault(), root)));
      } else {
        inner
            .getOrDefault(Tree.parent(row.id()), List.of())
            .forEach(parent -> attempt(found, () -> row.unwrap(parent)));
      }
    }
    return requireNonNull(roots.get(false));
  }

  public List<Opened> leaves() {
    return leaves;
  }

  /** Returns a copy of an ingest key, if it opened. */
  Optional<Secret> ingestKey(long id) {
    return leaves.stream()
        .filter(leaf -> leaf.owner().equals(new Owner(Ref.NOBODY, id)))
        .findFirst()
        .map(leaf -> leaf.key().copy());
  }

  @Override
  public void close() {
    inner.values().forEach(keys -> keys.forEach(Secret::close));
    leaves.forEach(leaf -> leaf.key().close());
  }

  private void keep(ByteBuffer candidate, FileScan.Window window) {
    KeyRow.parse(candidate, 0)
        .ifPresent(
            row -> {
              seen++;
              Owner owner = row.owner();
              if (owner == null || owners.contains(owner.ref()) || owner.ref().equals(Ref.NOBODY)) {
                rows.putIfAbsent(ByteBuffer.wrap(row.wrapped()), new Found(row, window.file()));
              }
            });
  }

  private void attempt(Found found, Supplier<Secret> unwrap) {
    Secret key;
    try {
      key = unwrap.get();
    } catch (IntegrityException | RootGoneException closed) {
      return;
    }
    Owner owner = found.row().owner();
    if (owner == null) {
      inner.computeIfAbsent(found.row().id(), id -> new ArrayList<>()).add(key);
    } else {
      leaves.add(new Opened(owner, key, found.file()));
    }
  }

  private static String run(Pattern pattern, FileScan.Window window, int at) {
    Matcher matcher = pattern.matcher(window.text()).region(at, window.text().length());
    return matcher.lookingAt() ? matcher.group() : "";
  }
}
