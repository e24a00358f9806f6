package dev.lethe.console.request;

import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.db.Schema;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Ties;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes a file's or a request's commands apply in their order. Kafka keeps one subject's commands
 * in order by itself. Where an alias or a shared memory ties subjects together, this waits for
 * earlier answers.
 */
public final class Sequencer {
  /** The commands whose effect on other subjects depends on what came before and after. */
  private static final Set<String> DECISIVE =
      Set.of("erase", "forget", "release", "unlink", "unrestrict", "reopen");

  private static final String ANY_OTHER = "";

  private final Predicate<Predicate<Store>> database;
  private final LetheClient client;
  private final boolean tiedBefore;
  private final Set<Subject> tiedHere = new HashSet<>();

  /**
   * The kinds of command that may be unanswered, and the one that is decisive for tied subjects.
   */
  private final Set<String> sent = new HashSet<>();

  private @Nullable String crossing;

  /** Takes a way to put a question to the database, for which a server borrows a store. */
  public Sequencer(Predicate<Predicate<Store>> database, LetheClient client) {
    this.database = database;
    this.client = client;
    this.tiedBefore =
        database.test(
            store -> store.db().get(tx -> Schema.exists(tx) && Ties.anyBetweenSubjects(tx)));
  }

  public CompletableFuture<Result> send(Command command) {
    String kind = DECISIVE.contains(command.type()) ? command.type() : ANY_OTHER;
    boolean ties = command.subjects().size() > 1;
    if (ties) {
      tiedHere.addAll(command.subjects());
    }
    boolean crosses = !kind.equals(ANY_OTHER) && isTied(command.header().subject());
    if (ties || crosses || (crossing != null && !crossing.equals(kind))) {
      awaitAllBut(kind);
    }
    if (command instanceof Command.Link link && link.joins() && isErased(link.header().subject())) {
      kind = "erase";
      crosses = true;
      awaitAllBut(kind);
    }
    if (crosses) {
      crossing = kind;
      // Those of one kind go out together, and the job orders them by their timestamps.
      Pause.sleep(Duration.ofMillis(1));
    }
    sent.add(kind);
    return client.sendInOrder(command);
  }

  private void awaitAllBut(String kind) {
    if (sent.size() > (sent.contains(kind) ? 1 : 0)) {
      client.flush();
      sent.clear();
      crossing = null;
    }
  }

  private boolean isTied(Subject subject) {
    return tiedHere.contains(subject)
        || (tiedBefore && ask(subject, (ledger, ref) -> Person.of(ledger.ties(), ref).isTied()));
  }

  private boolean isErased(Subject subject) {
    return ask(subject, (ledger, ref) -> ledger.lifecycle(ref).erased());
  }

  private interface Question {
    boolean of(Ledger ledger, Ref ref) throws SQLException;
  }

  private boolean ask(Subject subject, Question question) {
    return database.test(
        store -> {
          Ref ref = store.pepper().identify(subject).ref();
          return store.db().get(tx -> question.of(new Ledger(tx), ref));
        });
  }
}
