package dev.lethe.cli.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.cli.stack.LocalFlink;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Pause;
import dev.lethe.store.PrivateFiles;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Sources;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** One table's import: what is left to do, doing it, and the account of every row. */
public final class Import {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Store store;
  private final Source source;
  private final Table table;
  private final Mapping mapping;

  /**
   * What to import.
   *
   * @param fields those that the user named, which replace the layout's
   * @param constants fields that every write has, such as {@code basis}
   */
  public record Choice(
      String table,
      @Nullable Layout layout,
      @Nullable String collection,
      Map<Part, List<String>> fields,
      Map<String, String> constants) {}

  /**
   * The account of a table's rows, as it is after the run. The others add up to {@code rows}.
   *
   * @param changed rows in ranges that changed after they were read
   */
  public record Account(
      long rows, long stored, long noOwner, long refused, long rejected, long changed) {}

  /** Hears of a row that is not in Lethe. */
  public interface Listener {
    void leftOut(@Nullable String id, Outcome outcome, Reason reason);
  }

  /**
   * Checks a choice against the table. Nothing is changed yet.
   *
   * @throws LetheException saying what does not fit
   */
  public Import(Store store, Source source, Choice choice) {
    this.store = store;
    this.source = source;
    this.table = source.query(tx -> Table.find(tx, choice.table(), choice.collection()));
    Map<Part, List<String>> fields = new EnumMap<>(Part.class);
    if (choice.layout() != null) {
      fields.putAll(choice.layout().fields(table.types()));
    }
    fields.putAll(choice.fields());
    this.mapping = Mapping.of(table.types(), fields, choice.constants());
    mapping.checkConstants(store.policy().bases());
    long repeated = source.query(tx -> table.repeatedIds(tx, mapping));
    if (repeated > 0) {
      throw new LetheException(
          "--id: %d rows have the id of another, and would replace it".formatted(repeated));
    }
  }

  /** Returns a name for the source that gives away no host. */
  public String defaultName() {
    return source.database() + "/" + table.name().replace("\"", "");
  }

  /** Returns the columns whose values stay behind. */
  public List<String> unusedColumns() {
    return table.types().keySet().stream().filter(c -> !mapping.columns().contains(c)).toList();
  }

  /**
   * Records the source, and sends the ranges that have no receipt under {@code state}.
   *
   * @param progress told how many rows are answered, and of how many. It may throw to stop the run
   */
  public Account run(String name, Path state, BiConsumer<Long, Long> progress, Listener listener)
      throws Exception {
    Installation.checkCurrent(store);
    // Before the first write, so that no certificate can cover a row and omit where it came from.
    Instant recorded = Sources.record(store, name);
    Path folder = state.resolve(identity(recorded));
    PrivateFiles.createFolder(folder);
    Receipts receipts = new Receipts(folder.toString());
    List<Range> todo = new ArrayList<>(source.query(table::survey));
    todo.removeIf(receipts::has);
    if (!todo.isEmpty()) {
      send(todo, new RowReader(mapping, recorded), receipts, folder.resolve("flink"), progress);
    }
    return reconcile(receipts, listener);
  }

  /** Receipts count only for the same rows, mapping and installation, and until a restore. */
  private String identity(Instant recorded) {
    long restored = store.db().get(Head::read).accounted();
    String all =
        List.of(source.address(), table, mapping, store.policy().origin(), recorded, restored)
            .toString();
    return HexFormat.of()
        .formatHex(store.pepper().authenticate("import", all.getBytes(UTF_8)), 0, 8);
  }

  private void send(
      List<Range> todo,
      RowReader reader,
      Receipts receipts,
      Path scratch,
      BiConsumer<Long, Long> progress)
      throws Exception {
    // A failed job is not restarted, since it would read every range again. A second run resumes.
    Map<String, String> options = Map.of(RestartStrategyOptions.RESTART_STRATEGY.key(), "none");
    SealedWrites sink = new SealedWrites(store.backends(), receipts);
    long total = todo.stream().mapToLong(Range::rows).sum();
    try (LocalFlink flink = new LocalFlink(scratch, 0, options)) {
      flink.submit(
          ImportJob.NAME,
          env -> ImportJob.build(env, source, table.query(mapping), todo, reader, sink));
      // Ranges are handed out in order, so only the oldest need looking at.
      Deque<Range> waiting = new ArrayDeque<>(todo);
      long done = 0;
      while (!flink.hasFinished()) {
        while (!waiting.isEmpty() && receipts.has(waiting.element())) {
          done += waiting.remove().rows();
        }
        progress.accept(done, total);
        Pause.sleep(POLL);
      }
    } finally {
      FileUtils.deleteDirectory(scratch.toFile());
    }
  }

  /** Counts the table again, and holds each range against its receipt. */
  private Account reconcile(Receipts receipts, Listener listener) {
    return source.query(
        tx -> {
          long rows = 0;
          long stored = 0;
          long changed = 0;
          Map<String, Long> left = new HashMap<>();
          for (Range range : table.survey(tx)) {
            rows += range.rows();
            Receipts.Receipt receipt = receipts.find(range).orElse(null);
            if (receipt == null) {
              changed += range.rows();
              continue;
            }
            stored += receipt.stored();
            Map<String, String> ids =
                receipt.leftOut().isEmpty() ? Map.of() : table.ids(tx, mapping, range);
            for (Receipts.LeftOut row : receipt.leftOut()) {
              boolean ownerless = row.code().equals(Mapping.NO_OWNER);
              left.merge(ownerless ? row.code() : row.outcome().wire(), 1L, Long::sum);
              listener.leftOut(
                  ids.get(row.place()), row.outcome(), new Reason(row.code(), row.reason()));
            }
          }
          return new Account(
              rows,
              stored,
              left.getOrDefault(Mapping.NO_OWNER, 0L),
              left.getOrDefault(Outcome.REFUSED.wire(), 0L),
              left.getOrDefault(Outcome.REJECTED.wire(), 0L),
              changed);
        });
  }
}
