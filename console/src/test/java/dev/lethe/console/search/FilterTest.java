package dev.lethe.console.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.console.request.Body;
import dev.lethe.core.command.Memory;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest {
  private static final Memory MEMORY =
      Memory.ofMetadata(
          """
          {"agent":"helpdesk","year":2026,"tags":["a","b"],"id":9007199254740993,"at":{"x":1},"none":null}""");

  private static Filter filter(String json) throws IOException {
    return new Filter(Body.JSON.readTree(json));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                      | true
          {"agent":"helpdesk","year":2026.0}      | true
          {"agent":"helpdesk","year":2025}        | false
          {"year":"2026"}                         | false
          {"id":9007199254740992}                 | false
          {"tags":"b"}                            | true
          {"tags":["a","b"]}                      | true
          {"tags":{"$ne":"a"}}                    | false
          {"at":{"x":1.0}}                        | true
          {"x":1}                                 | false
          {"none":null}                           | true
          {"absent":null}                         | false
          {"absent":{"$exists":false,"$ne":1}}    | true
          {"agent":{"$in":["sales","helpdesk"]}}  | true
          {"agent":{"$in":[]}}                    | false
          {"year":{"$gte":2026,"$lt":2026.5}}     | true
          {"year":{"$gt":2026}}                   | false
          {"agent":{"$lte":"i"}}                  | true
          {"agent":{"$gt":1}}                     | false
          """)
  void aFilter_matchesAsDocumented(String json, boolean matches) throws IOException {
    assertThat(filter(json).test(MEMORY)).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[]",
        "{\"$or\":[]}",
        "{\"a\":{\"$like\":1}}",
        "{\"a\":{\"$in\":1}}",
        "{\"a\":{\"$gt\":[]}}"
      })
  void aFilterThatCannotMeanWhatWasIntended_isRefused(String json) {
    assertThatThrownBy(() -> filter(json)).hasMessageStartingWith("'filter'");
  }
}
