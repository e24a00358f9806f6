package dev.lethe.store.subject;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MemoriesTest {
  private static final Subject BOB = Subject.of("bob");

  @AutoClose final Site site = new Site();
  private final Steps job = site.start();
  private Memories.Stamp stamp;

  @Test
  void aCache_getsOnlyTheNewRowsOfANewKey_andEverythingWhenAKeyIsOldOrReplaced() {
    site.write("bob", "own");
    site.write("slack:1", "aliased");
    assertThat(next(true)).containsExactly("own");

    site.send(shared("flat", "carol"));
    assertThat(next(false)).containsExactly("flat");
    assertThat(next(false)).isEmpty();

    site.send(Command.link(BOB, "slack:1"));
    assertThat(next(true)).containsExactlyInAnyOrder("own", "aliased", "flat");

    site.send(shared("car", "dan"));
    site.send(shared("boat", "dan"));
    job.commit();
    site.send(Command.order(Verb.FORGET, "dan").withId("boat"));
    assertThat(next(true)).containsExactlyInAnyOrder("own", "aliased", "flat", "car");

    site.erase("carol");
    assertThat(next(true)).containsExactlyInAnyOrder("own", "aliased", "car");
  }

  private static Command shared(String text, String with) {
    return Command.write(BOB, Memory.ofText(text).withId(text)).sharedWith(with);
  }

  private List<String> next(boolean whole) {
    job.commit();
    Memories.Reading reading = Memories.read(site.store(), BOB, stamp);
    stamp = reading.stamp();
    assertThat(reading.whole()).isEqualTo(whole);
    return reading.versions().stream().map(version -> version.memory().text()).toList();
  }
}
