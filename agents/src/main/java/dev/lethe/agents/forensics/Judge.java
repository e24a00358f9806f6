package dev.lethe.agents.forensics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.lethe.agents.forensics.Report.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Computes a verdict from tools' results. A pass needs each result, and one failure outweighs all.
 */
final class Judge {
  private final List<Step> trace;

  /** A verdict and its grounds. */
  record Judgement(Verdict verdict, List<String> findings) {
    Judgement(Verdict verdict, String finding) {
      this(verdict, List.of(finding));
    }
  }

  Judge(List<Step> trace) {
    this.trace = trace;
  }

  Judgement judge() {
    JsonNode status = last(steps(Check.SUBJECT_STATUS));
    long erasure = status.path("erasure").asLong(-1);
    List<String> failures = failures(status, erasure);
    if (!failures.isEmpty()) {
      return new Judgement(Verdict.FAILED, failures);
    }
    if (status.isMissingNode()) {
      return new Judgement(Verdict.INCOMPLETE, "subject_status did not run");
    }
    if (!says(status, "state", "erased")) {
      return new Judgement(Verdict.NOT_ERASED, "the person is " + status.path("state").asText());
    }
    JsonNode certificate = last(about(Check.CHECK_CERTIFICATE, erasure));
    JsonNode keys = last(about(Check.CONFIRM_KEY_DESTROYED, erasure));
    List<String> gaps = new ArrayList<>();
    if (!certificate.path("valid").asBoolean() || !says(certificate, "subject", "matches")) {
      gaps.add("check_certificate did not tie erasure " + erasure + " to the person");
    }
    if (!keys.at("/presentRoot/worked").asBoolean()) {
      gaps.add("confirm_key_destroyed did not run, with its control, on erasure " + erasure);
    }
    if (!coversLog(erasure)) {
      gaps.add("verify_log did not cover the whole log");
    }
    if (!gaps.isEmpty()) {
      return new Judgement(Verdict.INCOMPLETE, gaps);
    }
    if (!Stream.of(status, certificate, keys).allMatch(Judge::isFinal)) {
      return new Judgement(
          Verdict.PENDING, "not final yet: " + status.path("blockedBy").asText("check again"));
    }
    return new Judgement(Verdict.ERASED, caveats(certificate));
  }

  private List<String> failures(JsonNode status, long erasure) {
    List<String> failures = new ArrayList<>();
    Stream.concat(steps(Check.VERIFY_LOG), about(Check.CHECK_CERTIFICATE, erasure))
        .filter(step -> !step.result().path("valid").asBoolean())
        .forEach(step -> failures.add(step.tool() + ": " + step.result().path("reason").asText()));
    steps(Check.VERIFY_LOG)
        .map(Step::result)
        .filter(
            log -> log.path("valid").asBoolean() && !says(log, "database", "agrees with the log"))
        .forEach(log -> failures.add("the database: " + log.path("database").asText()));
    if (about(Check.CONFIRM_KEY_DESTROYED, erasure)
        .map(Step::result)
        .anyMatch(keys -> isFinal(keys) && !keys.path("destroyed").asBoolean())) {
      failures.add("the erasure is final, yet a key that should be gone exists");
    }
    if (says(status, "state", "erased")
        && isFinal(status)
        && Stream.of("keys", "rows")
            .anyMatch(part -> status.path("footprint").path(part).asLong(-1) != 0)) {
      failures.add("the database still holds keys or rows of the person's");
    }
    return failures;
  }

  /**
   * Says whether the calls join up from the first entry to the end of a log that has the erasure.
   */
  private boolean coversLog(long erasure) {
    long verified = 0;
    for (Step step :
        steps(Check.VERIFY_LOG).sorted(Comparator.comparingLong(Step::number)).toList()) {
      if (step.number() <= verified) {
        verified =
            Math.max(verified, step.number() + step.result().path("entriesChecked").asLong());
        if (!step.result().has("next") && verified > erasure) {
          return true;
        }
      }
    }
    return false;
  }

  private static List<String> caveats(JsonNode certificate) {
    List<String> caveats = new ArrayList<>();
    if (!says(certificate, "key", "given")) {
      caveats.add("no verifier key was given, so the server vouched for itself");
    }
    if (!says(certificate, "input", "destroyed")) {
      caveats.add("input was once in Kafka in clear, and Kafka's files were not proved destroyed");
    }
    if (says(certificate, "memories", "0")) {
      caveats.add("the erasure found no memories, which may mean a mistyped id");
    }
    certificate.path("stores").forEach(store -> caveats.add("another store: " + store));
    return caveats;
  }

  private Stream<Step> steps(Check check) {
    return trace.stream().filter(step -> step.answered() && step.tool().equals(check.tool()));
  }

  private Stream<Step> about(Check check, long erasure) {
    return steps(check).filter(step -> step.number() == erasure);
  }

  private static JsonNode last(Stream<Step> steps) {
    return steps.map(Step::result).reduce(MissingNode.getInstance(), (earlier, later) -> later);
  }

  private static boolean isFinal(JsonNode result) {
    return says(result, "stage", "final");
  }

  private static boolean says(JsonNode result, String field, String value) {
    return result.path(field).asText().equals(value);
  }
}
