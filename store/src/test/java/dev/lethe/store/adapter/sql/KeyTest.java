package dev.lethe.store.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Subject;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class KeyTest {
  @Property(tries = 500, seed = "9")
  void anIdsPattern_matchesEverySpellingOfIt(
      @ForAll
          @StringLength(max = 6)
          @Chars({
            'e', 'E', 'I', 'K', '%', '\\', ' ', '\u00c9', '\u0130', '\u0301', '\u037e', '\u1fef',
            '\u212a'
          })
          String name) {
    String stored = " " + name + "x@Example.org";
    String regex = Pattern.quote(Key.pattern(Subject.of(stored).id())).replace("%", "\\E.*\\Q");
    String asciiLowered =
        Pattern.compile("[A-Z]")
            .matcher(stored)
            .replaceAll(letter -> letter.group().toLowerCase(Locale.ROOT));

    assertThat(List.of(asciiLowered, stored.toLowerCase(Locale.forLanguageTag("tr"))))
        .allMatch(lowered -> lowered.matches(regex));
    assertThat("y@example.org").doesNotMatch(regex);
  }
}
