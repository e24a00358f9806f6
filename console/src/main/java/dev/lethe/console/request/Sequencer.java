package dev.lethe.console.request;

import dev.lethe.client.LetheClient;
import dev.lethe.console.request.Circles.Circle;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Head;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.db.Schema;
import dev.lethe.store.db.Tx;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Person;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Makes a file's or a request's commands apply in their order. Kafka keeps one subject's commands
 * in order by itself. Where an alias or a shared memory ties subjects together, a command waits for
 * earlier answers, and those about other people go ahead of it. Not thread-safe.
 */
public final class Sequencer {
  /** The commands whose effect on other subjects depends on what came before and after. */
  private static final Set<String> DECISIVE =
      Set.of("erase", "forget", "release", "unlink", "unrestrict", "reopen");

  private static final String ANY_OTHER = "";

  /** With more subjects than this to remember, it waits for their answers and starts afresh. */
  private static final int MAX_SUBJECTS = 250_000;

  /** Runs work on a store, which a server borrows for it. */
  public interface Stores {
    <T> T get(Function<Store, T> work);
  }

  /** A command, which is sent when its turn is completed. */
  private record Queued(Command command, CompletableFuture<Boolean> turn) {}

  /**
   * What the database says about the subjects of the queued commands.
   *
   * @param reach for those with a command other than a write, all ids of their own and of the
   *     people with whom they share a memory
   */
  private record Known(Map<Subject, Ref> refs, Map<Ref, List<Ref>> reach, Set<Ref> erased) {}

  private final Stores stores;
  private final LetheClient client;
  private List<Queued> queue = new ArrayList<>();
  private Circles circles = new Circles();
  private boolean setUp;

  /** Whether writes that went past the queue, and so are in no circle, may be unanswered. */
  private boolean looseWrites;

  public Sequencer(Stores stores, LetheClient client) {
    this.stores = stores;
    this.client = client;
  }

  /** Takes a store that nobody else uses meanwhile. */
  public static Sequencer on(Store store, LetheClient client) {
    return new Sequencer(
        new Stores() {
          @Override
          public <T> T get(Function<Store, T> work) {
            return work.apply(store);
          }
        },
        client);
  }

  /** Queues a command for {@link #advance}, or sends a write that nothing can stand before. */
  public CompletableFuture<Result> add(Command command) {
    if (command instanceof Command.Write write
        && write.others().isEmpty()
        && queue.isEmpty()
        && !circles.anyHasSeveral()) {
      looseWrites = true;
      return client.sendInOrder(command);
    }
    Queued queued = new Queued(command, new CompletableFuture<>());
    queue.add(queued);
    return queued.turn().thenCompose(unused -> client.sendInOrder(command));
  }

  /** Sends all that is queued. */
  public void drain() {
    while (!queue.isEmpty()) {
      advance();
    }
  }

  /**
   * Sends the commands that need not wait. If that leaves any, it waits for the answers so far and
   * returns true. If it throws, the queued commands fail.
   */
  public boolean advance() {
    if (queue.isEmpty()) {
      return false;
    }
    try {
      if (setUp || stores.get(store -> store.db().get(Sequencer::isSetUp))) {
        sendUnblocked();
      } else {
        // There is nothing to ask until the job has started, which an answer shows.
        queue.remove(0).turn().complete(true);
        client.flush();
      }
      setUp = true;
      if (!queue.isEmpty() || circles.subjects() > MAX_SUBJECTS) {
        client.flush();
        circles = new Circles();
        looseWrites = false;
      }
      return !queue.isEmpty();
    } catch (RuntimeException e) {
      queue.forEach(queued -> queued.turn().completeExceptionally(e));
      queue.clear();
      throw e;
    }
  }

  private void sendUnblocked() {
    Known known = stores.get(this::lookUp);
    List<Queued> left = new ArrayList<>();
    for (Queued queued : queue) {
      Command command = queued.command();
      List<Ref> named = command.subjects().stream().map(known.refs()::get).toList();
      // Once is enough for each subject, since circles only grow.
      named.stream().map(known.reach()::remove).filter(Objects::nonNull).forEach(circles::join);
      Circle circle = circles.join(named);
      if (looseWrites) {
        circle.kinds.add(ANY_OTHER);
      }
      String kind = DECISIVE.contains(command.type()) ? command.type() : ANY_OTHER;
      boolean erasesAlias =
          command instanceof Command.Link link
              && link.joins()
              && known.erased().contains(named.get(0));
      circle.waiting |=
          circle.hasSeveral()
              && circle.kinds.stream().anyMatch(sent -> erasesAlias || !sent.equals(kind));
      if (circle.waiting) {
        left.add(queued);
      } else {
        send(queued, erasesAlias ? "erase" : kind, circle);
      }
    }
    queue = left;
  }

  private static void send(Queued queued, String kind, Circle circle) {
    Subject sender = queued.command().header().subject();
    if (!kind.equals(ANY_OTHER)
        && !sender.equals(circle.lastSender)
        && circle.lastSentMs >= System.currentTimeMillis()) {
      // Those of one kind go out together, and the job orders them by their timestamps.
      Pause.sleep(Duration.ofMillis(1));
    }
    queued.turn().complete(true);
    circle.kinds.add(kind);
    circle.lastSender = sender;
    circle.lastSentMs = System.currentTimeMillis();
  }

  private Known lookUp(Store store) {
    Map<Subject, Ref> refs = new HashMap<>();
    Set<Ref> commanded = new HashSet<>();
    for (Queued queued : queue) {
      for (Subject subject : queued.command().subjects()) {
        Ref ref = refs.computeIfAbsent(subject, unknown -> store.pepper().identify(unknown).ref());
        if (!(queued.command() instanceof Command.Write)) {
          commanded.add(ref);
        }
      }
    }
    return commanded.isEmpty()
        ? new Known(refs, new HashMap<>(), Set.of())
        : store.db().get(tx -> lookUp(new Ledger(tx), refs, commanded));
  }

  private static Known lookUp(Ledger ledger, Map<Subject, Ref> refs, Set<Ref> commanded)
      throws SQLException {
    // Asked of all together first, so that the questions about each need no query.
    ledger.load(commanded);
    Person all = Person.of(ledger.ties(), commanded);
    List<Ref> unused = all.circle(all.groups());
    Known known = new Known(refs, new HashMap<>(), new HashSet<>());
    for (Ref ref : commanded) {
      Person person = Person.of(ledger.ties(), ref);
      known.reach().put(ref, person.circle(person.groups()));
      if (ledger.lifecycle(ref).erased()) {
        known.erased().add(ref);
      }
    }
    return known;
  }

  private static boolean isSetUp(Tx tx) throws SQLException {
    return Schema.exists(tx) && Head.find(tx).isPresent();
  }
}
