package dev.lethe.core.entry;

import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The result that a log entry stands for. */
public final class Answers {
  private Answers() {}

  /**
   * Returns the result that goes out once a command's entry is anchored, if it has one. Entries
   * that turn a record down are left to the caller, who may know the reason's words.
   *
   * @param isFinal says whether the erasure at an index is final
   */
  public static Optional<Result> of(
      long index, Entry entry, Topics topics, @Nullable UUID ticket, LongPredicate isFinal) {
    if (!(entry instanceof Entry.Answer answer)) {
      return Optional.empty();
    }
    Position at = answer.from().position(topics);
    if (entry instanceof Entry.Erasure e) {
      return Optional.of(
          new Result(at, ticket, e.scope().outcome(), null, e.memories(), Stage.ANCHORED, index));
    }
    Outcome outcome = Outcome.APPLIED;
    if (entry instanceof Entry.Deferred) {
      outcome = Outcome.DEFERRED;
    } else if (entry instanceof Entry.AlreadyErased) {
      outcome = Outcome.ALREADY_ERASED;
    } else if (entry instanceof Entry.Repeated again) {
      outcome = Outcome.ofWire(again.outcome());
    }
    boolean repeat = entry instanceof Entry.Repeated;
    if (outcome == Outcome.APPLIED) {
      return Optional.of(new Result(at, ticket, outcome, null, null, null, null, repeat));
    }
    long certificate = earlier(entry).orElse(index);
    Stage reached = isFinal.test(certificate) ? Stage.FINAL : Stage.ANCHORED;
    Stage stage = outcome == Outcome.DEFERRED ? Stage.DEFERRED : reached;
    return Optional.of(new Result(at, ticket, outcome, null, null, stage, certificate, repeat));
  }

  /** Returns the earlier entry that answers this one. */
  public static Optional<Long> earlier(Entry entry) {
    if (entry instanceof Entry.AlreadyErased again) {
      return Optional.of(again.erasure());
    }
    return entry instanceof Entry.Repeated repeat ? Optional.of(repeat.first()) : Optional.empty();
  }
}
