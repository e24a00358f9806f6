package dev.lethe.agents.forensics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.lethe.agents.forensics.Report.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Computes a verdict from tools' results. A pass needs each result, and one failure outweighs all.
 */
final class Judge {
  private final List<Step> trace;
  private final JsonNode status;
  private final long erasure;
  private final JsonNode certificate;
  private final JsonNode keys;

  /** A verdict and its grounds. */
  record Judgement(Verdict verdict, List<String> findings) {
    Judgement(Verdict verdict, String finding) {
      this(verdict, List.of(finding));
    }
  }

  Judge(List<Step> trace) {
    this.trace = List.copyOf(trace);
    status = last(steps(Check.SUBJECT_STATUS));
    erasure = status.path("erasure").asLong(-1);
    certificate = last(about(Check.CHECK_CERTIFICATE));
    keys = last(about(Check.CONFIRM_KEY_DESTROYED));
  }

  Judgement judge() {
    List<String> failures = failures();
    if (!failures.isEmpty()) {
      return new Judgement(Verdict.FAILED, failures);
    }
    if (!status.isMissingNode() && !says(status, "state", "erased")) {
      return new Judgement(Verdict.NOT_ERASED, "the person is " + status.path("state").asText());
    }
    if (!gaps().isEmpty()) {
      return new Judgement(Verdict.INCOMPLETE, List.copyOf(gaps().values()));
    }
    if (!Stream.of(status, certificate, keys).allMatch(Judge::isFinal)) {
      return new Judgement(
          Verdict.PENDING, "not final yet: " + status.path("blockedBy").asText("check again"));
    }
    return new Judgement(Verdict.ERASED, caveats());
  }

  /** Returns the checks that are to run next, each with what is lacking. */
  Map<Check, String> gaps() {
    if (status.isMissingNode()) {
      return Map.of(Check.SUBJECT_STATUS, "subject_status did not run");
    }
    Map<Check, String> gaps = new EnumMap<>(Check.class);
    if (!certificate.path("valid").asBoolean() || !says(certificate, "subject", "matches")) {
      gaps.put(
          Check.CHECK_CERTIFICATE,
          "check_certificate did not tie erasure " + erasure + " to the person");
    }
    if (!keys.at("/presentRoot/worked").asBoolean()) {
      gaps.put(
          Check.CONFIRM_KEY_DESTROYED,
          "confirm_key_destroyed did not run, with its control, on erasure " + erasure);
    }
    firstUnverified()
        .ifPresent(from -> gaps.put(Check.VERIFY_LOG, "verify_log did not run from " + from));
    return gaps;
  }

  private List<String> failures() {
    List<String> failures = new ArrayList<>();
    Stream.concat(steps(Check.VERIFY_LOG), about(Check.CHECK_CERTIFICATE))
        .filter(step -> !step.result().path("valid").asBoolean())
        .forEach(step -> failures.add(step.tool() + ": " + step.result().path("reason").asText()));
    steps(Check.VERIFY_LOG)
        .map(Step::result)
        .filter(
            log -> log.path("valid").asBoolean() && !says(log, "database", "agrees with the log"))
        .forEach(log -> failures.add("the database: " + log.path("database").asText()));
    if (about(Check.CONFIRM_KEY_DESTROYED)
        .map(Step::result)
        .anyMatch(tried -> isFinal(tried) && !tried.path("destroyed").asBoolean())) {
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
   * Returns nothing if the calls join up from the first entry to the end of a log that has the
   * erasure.
   */
  private OptionalLong firstUnverified() {
    long verified = 0;
    for (Step step :
        steps(Check.VERIFY_LOG).sorted(Comparator.comparingLong(Step::number)).toList()) {
      if (step.number() <= verified) {
        verified =
            Math.max(verified, step.number() + step.result().path("entriesChecked").asLong());
        if (!step.result().has("next") && verified > erasure) {
          return OptionalLong.empty();
        }
      }
    }
    return OptionalLong.of(verified);
  }

  private List<String> caveats() {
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

  private Stream<Step> about(Check check) {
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
