package dev.lethe.agents.forensics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.agents.model.ToolJson;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Results that a healthy server does not give. */
class JudgeTest {
  private static final String LOG =
      "{'valid':true,'entriesChecked':10,'database':'agrees with the log'}";
  private static final List<Step> PASSING =
      List.of(
          step(
              "subject_status",
              -1,
              "{'state':'erased','erasure':7,'stage':'final','footprint':{'keys':0,'rows':0}}"),
          step(
              "check_certificate",
              7,
              "{'valid':true,'subject':'matches','stage':'final','key':'given','input':'destroyed'}"),
          step(
              "confirm_key_destroyed",
              7,
              "{'destroyed':true,'stage':'final','presentRoot':{'worked':true}}"),
          step("verify_log", 0, LOG));

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "'destroyed':true, 'destroyed':false, FAILED",
        "'destroyed':true, 'destroyed':null, FAILED",
        "'rows':0, 'rows':1, FAILED",
        "agrees with the log, is an old copy, FAILED",
        "'worked':true, 'worked':false, INCOMPLETE",
        "matches, not checked, INCOMPLETE",
        "'entriesChecked':10, 'entriesChecked':7, INCOMPLETE",
        "final, anchored, PENDING",
        "'erased', 'unknown', NOT_ERASED"
      })
  void oneChangedResult_takesThePassAway(String was, String is, Report.Verdict verdict) {
    List<Step> changed =
        PASSING.stream()
            .map(
                s ->
                    step(
                        s.tool(),
                        s.number(),
                        s.result().toString().replace('"', '\'').replace(was, is)))
            .toList();

    assertThat(new Judge(PASSING).judge())
        .isEqualTo(new Judge.Judgement(Report.Verdict.ERASED, List.of()));
    assertThat(new Judge(changed).judge().verdict()).isEqualTo(verdict);
  }

  @Test
  void aLongLog_mustBeVerifiedWithoutAGapAndToItsEnd() {
    Step first = step("verify_log", 0, LOG.replace("}", ",'next':10}"));

    assertThat(withLog(first)).isEqualTo(Report.Verdict.INCOMPLETE);
    assertThat(withLog(first, step("verify_log", 11, LOG))).isEqualTo(Report.Verdict.INCOMPLETE);
    assertThat(withLog(step("verify_log", 10, LOG), first)).isEqualTo(Report.Verdict.ERASED);
  }

  @Test
  void aRepeatedCheck_makesUpForAnErrorButNotForAFailure() {
    Step good = step("verify_log", 0, LOG);

    assertThat(withLog(step("verify_log", 0, "{'error':'busy'}"), good))
        .isEqualTo(Report.Verdict.ERASED);
    assertThat(withLog(step("verify_log", 0, "{'valid':false}"), good))
        .isEqualTo(Report.Verdict.FAILED);
  }

  private static Report.Verdict withLog(Step... log) {
    return new Judge(Stream.concat(PASSING.stream().limit(3), Stream.of(log)).toList())
        .judge()
        .verdict();
  }

  private static Step step(String tool, long number, String result) {
    return new Step(tool, number, ToolJson.parse(result.replace('\'', '"')));
  }
}
