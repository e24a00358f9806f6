package dev.lethe.console.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScreenTest {
  private final Screen screen =
      new Screen(
          List.of("Zoë Quill", "Ann", "+44 20 7946 0958", "nancy", "王芳", "O'Neil", "Voß", "a", ""));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "write to Alice@Example.COM.",
        "bob@corp.internal",
        "a l i c e @ e x a m p l e . c o m",
        "a l i c e [at] e x a m p l e [dot] c o m",
        "alice @ example . com",
        "alice [at] example [dot] com",
        "alice(AT)mail.example.org",
        "alice at example dot com",
        "to=alice%40example.com",
        "<to>alice&#64;example&#x2E;com</to>",
        "bo_@163.com",
        "to=alice%2540example%252ecom",
        "q=alice+%5Bat%5D+example+%5Bdot%5D+com",
        "{\"to\":\"alice\\u0040example\\u002Ecom\"}",
        "{\"json\":\"{\\\"to\\\":\\\"alice\\\\u0040example.com\\\"}\"}",
        "alice\u200b＠example.com"
      })
  void anAddress_isFoundHoweverItIsWritten(String text) {
    assertThat(screen.find(text)).contains(Refusal.EMAIL_ADDRESS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"n\":4111111111111111}",
        "card5555555555554444",
        "in 2027 4111 1111 1111 1111 12/29",
        "4111-1111-1111-1111",
        "4111.1111.1111.1111",
        "4111&nbsp;1111&nbsp;1111&nbsp;1111",
        "3782 822463 10005",
        "4 1 1 1  1 1 1 1  1 1 1 1  1 1 1 1",
        "n=4111+1111%201111+1111",
        "pay\\n4111\u00a01111\\t1111 1111"
      })
  void aCard_isFoundHoweverItIsWritten(String text) {
    assertThat(screen.find(text)).contains(Refusal.CARD_NUMBER);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "078-05-1120",
        "078 05 1120",
        "0 7 8 - 0 5 - 1 1 2 0",
        "{\"SSN\":\"078051120\"}",
        "employeeSsnNumber=078051120",
        "ssn is 078.05.1120",
        "078%2D05%2D1120"
      })
  void aSocialSecurityNumber_isFoundHoweverItIsWritten(String text) {
    assertThat(screen.find(text)).contains(Refusal.SOCIAL_SECURITY_NUMBER);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ZOE QUILL's",
        "z o e q u i l l",
        "Zo%C3%AB+Quill",
        "Zo\\u00eb\\nQuill",
        "Zo%EB+Quill",
        "Zo&euml; Quill",
        "O&apos;Neil",
        "O&amp;#39;Neil",
        "VOSS",
        "ask Ann.",
        "tel:442079460958",
        "CORP\\nancy",
        "我是王芳啊"
      })
  void aRegisteredValue_isFoundHoweverItIsWritten_andOnlyIfRegistered(String text) {
    assertThat(screen.find(text)).contains(Refusal.REGISTERED_VALUE);
    assertThat(new Screen(List.of()).find(text)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "planning a banner, annually",
        "2027-01-02T09:30:00.123456789Z 2027-01-02 09:30:00",
        "4111111111111112 0.4111111111111111 order 078051120 000-12-3456",
        "lodash@4.17.21 icon@2x.png y = x @ self.weight",
        "pass\\n@app.route",
        "x\\n-@pytest.fixture\\n+@pytest.fixture lodash@4.17.21.tgz",
        "{\"businessNumber\":\"123456789\",\"className\":\"a\",\"id\":123456789}",
        "R&D; &unknown; &#99999999; &#xD800; LIKE '%de%'",
        "look at example.com, or meet @ noon. It is 100% free",
        "1 0 4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 0 1"
      })
  void ordinaryText_passes(String text) {
    assertThat(screen.find(text)).isEmpty();
  }

  @Test
  void timestampsIdsAndVectors_pass() {
    Random random = new Random(7);
    StringJoiner all = new StringJoiner(",");
    for (int i = 0; i < 10_000; i++) {
      long ms = 1_700_000_000_000L + random.nextLong(200_000_000_000L);
      Stream.of(
              ms,
              ms * 1000 + i % 1000,
              Instant.ofEpochMilli(ms),
              random.nextLong(),
              random.nextInt(),
              new UUID(random.nextLong(), random.nextLong()),
              HexFormat.of().toHexDigits(random.nextLong())
                  + HexFormat.of().toHexDigits(random.nextLong()),
              random.nextGaussian()
                  + " "
                  + random.nextDouble()
                  + " "
                  + (float) random.nextGaussian())
          .forEach(value -> all.add(value.toString()));
    }
    assertThat(screen.find(all.toString())).isEmpty();
  }

  @Test
  void escapesBeyondTheLimit_areRefused() {
    assertThat(screen.find("%" + "25".repeat(Screen.MAX_LAYERS - 1) + "41")).isEmpty();
    assertThat(screen.find("%" + "25".repeat(Screen.MAX_LAYERS) + "41")).contains(Refusal.TOO_DEEP);
  }

  /** Quadratic work on any of these would take minutes. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "x",
        "x@",
        "x.",
        "1",
        "1 ",
        " ",
        "%41",
        "&lt;",
        "[at]",
        "x @ ",
        "\u0301\u0316",
        "Σ"
      })
  @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aLongRepetition_neitherStallsTheScreenNorHidesWhatFollows(String unit) {
    assertThat(screen.find(unit.repeat(300_000 / unit.length()) + "; 078-05-1120"))
        .contains(Refusal.SOCIAL_SECURITY_NUMBER);
  }
}
