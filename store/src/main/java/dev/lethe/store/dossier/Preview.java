package dev.lethe.store.dossier;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Backends;
import dev.lethe.store.Installation;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Counts;
import dev.lethe.store.subject.Memories;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * What an erasure would do. Making one changes nothing, here or in any other store.
 *
 * @param memories how many it would destroy
 * @param shared how many of those are about other people too
 */
public record Preview(Dossier dossier, boolean whole, long memories, long shared) {
  /** How long the other stores get to count, all together. */
  public static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Reads Lethe's own part. */
  public static Preview read(Store store, Command.Erase erase) {
    Subject subject = erase.header().subject();
    if (erase.purposes().isEmpty()) {
      Dossier dossier = Dossier.read(store, subject);
      return new Preview(dossier, true, dossier.standing().memories(), dossier.standing().shared());
    }
    Installation.checkCurrent(store);
    Ref ref = store.pepper().identify(subject).ref();
    Set<String> purposes =
        erase.purposes().stream().map(Memory::canonicalPurpose).collect(Collectors.toSet());
    return store
        .keyring()
        .read(
            (tx, paths) -> {
              List<Memories.Version> covered =
                  Dossier.held(tx, paths, ref).stream()
                      .filter(v -> v.memory().hasPurposeAmong(purposes))
                      .toList();
              return new Preview(
                  Dossier.read(tx, paths, store, subject, ref),
                  false,
                  covered.size(),
                  covered.stream().filter(Memories.Version::shared).count());
            });
  }

  /** Has all other stores count at once, and returns the whole report. It needs no database. */
  public Json.Fields askStores(Backends backends, Duration patience) {
    List<Reach> stores = whole ? dossier.stores() : Reach.notCovered(dossier.stores());
    List<Reach> asked =
        stores.stream().filter(place -> place.onErasure().equals(Entry.Copy.DELETED)).toList();
    List<Callable<Json.Fields>> calls =
        asked.stream()
            .<Callable<Json.Fields>>map(place -> () -> count(backends, place.store()))
            .toList();
    Map<Reach, Json.Fields> answers = new HashMap<>();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Future<Json.Fields>> done =
          threads.invokeAll(calls, patience.toMillis(), TimeUnit.MILLISECONDS);
      for (int i = 0; i < asked.size(); i++) {
        answers.put(
            asked.get(i),
            done.get(i).isCancelled()
                ? failure("no answer within " + patience.toMillis() + " ms")
                : Pause.join(done.get(i), "ask another store"));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LetheException("interrupted", e);
    } finally {
      threads.shutdownNow();
    }
    return out -> {
      writeOwn(out);
      Json.writeObjects(
          out,
          "stores",
          stores,
          (item, place) -> {
            place.writeFields(item);
            answers.getOrDefault(place, none -> {}).writeTo(item);
          });
    };
  }

  private void writeOwn(JsonGenerator out) throws IOException {
    Outcome unlessErased = dossier.holds().isEmpty() ? Outcome.ERASED : Outcome.DEFERRED;
    out.writeBooleanField("dryRun", true);
    out.writeStringField(
        "outcome", (dossier.standing().erased() ? Outcome.ALREADY_ERASED : unlessErased).wire());
    Scope.writePartial(out, (whole ? Scope.ALL : Scope.PURPOSES).wire());
    dossier.writeStanding(out, memories, shared);
    dossier.writeAliasIds(out);
    if (memories == 0) {
      out.writeStringField("note", Result.NOTHING_HELD);
    }
  }

  private Json.Fields count(Backends backends, String name) {
    try (Adapter adapter = backends.adapter(name)) {
      Counts counts = adapter.preview(dossier.whereabouts().target(name));
      return out -> {
        out.writeNumberField("count", counts.total());
        out.writeObjectFieldStart("counts");
        for (Map.Entry<String, Long> part : counts.byPlace().entrySet()) {
          out.writeNumberField(part.getKey(), part.getValue());
        }
        out.writeEndObject();
      };
    } catch (AdapterException e) {
      return failure(String.valueOf(e.getMessage()));
    }
  }

  private static Json.Fields failure(String why) {
    return out -> out.writeStringField("failure", why);
  }
}
