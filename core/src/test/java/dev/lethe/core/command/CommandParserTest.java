package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON is written here with single quotes, and W and E open a write and an erasure. */
class CommandParserTest {
  private static final UUID TICKET = UUID.fromString("3f2504e0-4f89-11d3-9a0c-0305e82c3301");

  @Test
  void writeWithEveryFieldIsReadInFull() {
    Command command =
        parse(
            """
            {'metadata': {'b': 1.50, 'a': [1e400, 12345678901234567890123, -0]},
             'type':'WRITE', 'id':7, 'subjects':['Alice@Example.com',' alice@example.com'],
             'tenant':'Acme', 'text':'\\ud83e\\udd5c', 'embedding':[0.12,-0,3], 'basis':'Consent',
             'purpose':'support', 'model':'mini', 'time':1000,
             'ticket':'3F2504E0-4F89-11D3-9A0C-0305E82C3301'}
            """);

    assertThat(command)
        .isEqualTo(
            new Command.Write(
                new Header(new Subject("Acme", "alice@example.com"), "7", TICKET, "consent", 1000L),
                Memory.ofText("🥜")
                    .withEmbedding(0.12f, -0.0f, 3)
                    .withMetadata("{\"b\":1.50,\"a\":[1e400,12345678901234567890123,-0]}")
                    .withPurpose("support")
                    .withModel("mini")));
    assertThat(command.toString()).doesNotContain("alice", "Acme", "🥜", "support", "1.50");
    assertThat(command.header().subject().toString()).doesNotContain("alice", "Acme");
  }

  @Test
  void byteOrderMarkWhiteSpaceNullsAndASliceOfALargerArrayAreFine() {
    byte[] json = bytes("xx\ufeff \r\n{'type':'erase','subject':42,'id':null,'text':null}\r\nyy");
    assertThat(CommandParser.parse(json, 2, json.length - 4)).isEqualTo(Command.erase("42"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-01-02T10:00:00Z",
        "2027-01-02 10:00:00z",
        "2027-01-02t15:30:00+0530",
        "2027-01-02T15:30+05:30",
        "2027-01-02 05:00:00.000999-05"
      })
  void commonSpellingsOfATimeAgree(String time) {
    assertThat(parse("E,'time':'" + time + "'}").header().timeMs())
        .isEqualTo(Instant.parse("2027-01-02T10:00:00Z").toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ` `                                       | empty-record    | empty
          alice@example.com                         | malformed-json  | near character
          [{}]                                      | malformed-json  | one JSON object
          E                                         | malformed-json  | ends too soon
          E} {}                                     | malformed-json  | more JSON follows
          E} alice                                  | malformed-json  | not valid JSON
          W,'text':'\\ud800'}                       | invalid-unicode | 'text'
          W,'metadata':{'\\udc00':1}}               | invalid-unicode | 'metadata'
          {'type':'erase','subject':'alice\\ud800'} | invalid-unicode | 'subject'
          {'type':'alice','subject':'a'}            | unknown-type    | one of write, erase
          {'type':'Link','subject':'a'}             | missing-field   | 'alias'
          {'type':'link','subject':'a','alias':'a'} | invalid-field   | 'alias'
          {'type':'link','subject':'a','alias':' '} | empty-field     | 'alias'
          {'type':'forget','subject':'a'}           | missing-field   | 'id'
          {'type':'lineage','subject':'a'}          | missing-field   | 'store'
          {'type':'lineage','subject':'a','store':'a@b.co'} | invalid-field | 'store'
          {'type':'decision','subject':'a','action':'rm'} | missing-field | 'verdict'
          {'type':'decision','subject':'a','action':'rm','verdict':'ok'} | invalid-field | 'verdict'
          {'type':'decision','subject':'a','action':'a@b.co','verdict':'loop'} | invalid-field | 'action'
          {'type':'decision','subject':'a','action':'A','verdict':'loop'} | invalid-field | 'action'
          E,'purposes':[]}                          | empty-field     | 'purposes'
          E,'purposes':'ads'}                       | invalid-field   | 'purposes'
          E,'expires':1}                            | misplaced-field | 'expires'
          W,'text':'t','expires':'2027-01-02'}      | invalid-field   | 'expires'
          {'type':'write','subjects':[]}            | empty-field     | 'subjects'
          E,'subject':'bob'}                        | duplicate-field | 'subject'
          E,'id':null,'id':'a'}                     | duplicate-field | 'id'
          W,'metadata':{'a':{'alice':1,'alice':2}}} | duplicate-field | 'metadata'
          E,'text':'t'}                             | misplaced-field | 'text' does not belong
          W,'text':'t','alias':'b'}                 | misplaced-field | 'alias'
          W,'text':'t','subjects':['b']}            | misplaced-field | beside 'subject'
          {'type':'erase','subjects':['a']}         | misplaced-field | 'subjects'
          {'subject':'a'}                           | missing-field   | 'type'
          {'type':'erase','subject':null}           | missing-field   | 'subject'
          W,'text':null,'purpose':'p'}              | missing-field   | one of 'text'
          {'type':'erase','subject':' \\u00a0\\t'}  | empty-field     | 'subject'
          {'type':'write','subjects':[]}            | empty-field     | 'subjects'
          E,'id':''}                                | empty-field     | 'id'
          W,'embedding':[]}                         | empty-field     | 'embedding'
          {'type':'erase','subject':4.0}            | invalid-field   | whole number
          {'type':'write','subjects':[null]}        | invalid-field   | 'subjects'
          E,'ticket':'1-2-3-4-5'}                   | invalid-field   | 'ticket'
          E,'time':'2027-01-02T10:00:00'}           | invalid-field   | no UTC offset
          E,'time':'2027-01-02'}                    | invalid-field   | no UTC offset
          E,'time':'2027-02-30T10:00:00Z'}          | invalid-field   | ISO 8601
          E,'time':'2027-01-02T10:00:00+99'}        | invalid-field   | ISO 8601
          E,'time':1.5}                             | invalid-field   | ISO 8601
          E,'time':1798884000000000}                | invalid-field   | milliseconds since 1970
          E,'time':99999999999999999999}            | invalid-field   | years 1 to 9999
          E,'time':'+999999999-01-01T00:00Z'}       | invalid-field   | years 1 to 9999
          W,'text':5}                               | invalid-field   | 'text'
          W,'metadata':[1]}                         | invalid-field   | 'metadata'
          W,'embedding':[1,'2']}                    | invalid-field   | index 1
          W,'embedding':'alice!'}                   | invalid-field   | base64
          W,'embedding':'AAAA'}                     | invalid-field   | 3 bytes
          W,'embedding':[1,NaN]}                    | not-finite      | index 1
          W,'embedding':[-Infinity]}                | not-finite      | index 0
          W,'embedding':[0,0,3.5e38]}               | not-finite      | index 2
          W,'embedding':'AAAAAAAAwH8='}             | not-finite      | index 1
          W,'metadata':{'a':NaN}}                   | not-finite      | 'metadata'
          {'type':'erase','subjcet':'a'}            | unknown-field   | 'subjcet'; did you mean 'subject'
          W,'Text':'t'}                             | unknown-field   | 'Text'; did you mean 'text'
          {'type':'erase','user_id':'a'}            | unknown-field   | did you mean 'subject'
          E,'shoeSize':null}                        | unknown-field   | 'shoeSize'
          E,'bob@example.com':1}                    | unknown-field   | place 3
          E,'Bob':1}                                | unknown-field   | place 3
          E,'Tim':1}                                | unknown-field   | place 3
          E,'bob smith':1}                          | unknown-field   | place 3
          E,'bob1987':1}                            | unknown-field   | place 3
          E,'alice_notes':1}                        | unknown-field   | place 3
          {'bob':{'type':'erase'}}                  | unknown-field   | place 1
          """)
  void badInputIsRejectedWithItsCauseAndNoName(String json, String code, String cause) {
    Rejection rejection = rejection(bytes(json));

    assertThat(rejection.reason().code()).isEqualTo(code);
    assertThat(rejection.reason().message()).contains(cause).doesNotContain("alice", "bob", "Bob");
    assertThat(rejection).hasNoCause();
  }

  @Test
  void nullValueIsRejected() {
    assertThat(rejection(null).reason().code()).isEqualTo("empty-record");
  }

  @Test
  void otherEncodingsOverlongFormsAndEncodedSurrogatesAreRejected() {
    for (String bad : List.of("\351", "\300\257", "\355\240\200", "\364\220\200\200")) {
      byte[] json = expand("W,'text':'" + bad + "'}").getBytes(ISO_8859_1);
      assertThat(rejection(json).reason().code()).isEqualTo("invalid-unicode");
    }
    assertThat(rejection(expand("E}").getBytes(UTF_16LE)).reason().code())
        .isEqualTo("malformed-json");
  }

  @Test
  void eachLimitAdmitsItsValueAndRejectsTheNext() {
    int room = Limits.JSON_BYTES - bytes("W,'text':''}").length;
    assertLimit(room, "too-large", n -> "W,'text':'" + "x".repeat(n) + "'}");
    assertLimit(16_384, "too-large", n -> "W,'embedding':[" + "0,".repeat(n - 1) + "0]}");
    assertLimit(
        16_384,
        "too-large",
        n -> "W,'embedding':'" + Base64.getEncoder().encodeToString(new byte[4 * n]) + "'}");
    assertLimit(32, "too-deep", n -> "W,'metadata':" + "{'a':".repeat(n - 1) + "1" + "}".repeat(n));
    assertLimit(1024, "too-large", n -> "{'type':'erase','subject':'" + "🥜".repeat(n) + "'}");
    assertLimit(1024, "too-large", n -> "E,'id':" + "1".repeat(n) + "}");
    assertLimit(256, "too-large", n -> "E,'tenant':'" + "x".repeat(n) + "'}");
  }

  @Test
  void ticketAndIdAreFoundBehindTheFault() {
    for (String fault :
        List.of(
            "'oops':{'id':'inner'}",
            "'embedding':[NaN]",
            "'text':'\377'",
            "'text':'" + "x".repeat(Limits.JSON_BYTES) + "'",
            "'metadata':{'a':" + "[".repeat(100) + "]".repeat(100) + "}")) {
      String json = "W," + fault + ",'id':'m-1','ticket':'" + TICKET + "'}";
      Rejection rejection = rejection(expand(json).getBytes(ISO_8859_1));

      assertThat(rejection.ticket()).isEqualTo(TICKET);
      assertThat(rejection.id()).isEqualTo("m-1");
    }
    assertThat(rejection(bytes("E,'ticket':'" + TICKET + "', oops")).ticket()).isEqualTo(TICKET);
  }

  @Test
  void detachedEmbeddingObeysTheSameRules() {
    assertThat(detachedCode("W}", Float.NaN)).isEqualTo("not-finite");
    assertThat(detachedCode("W,'embedding':[1]}", 1)).isEqualTo("duplicate-field");
    assertThat(detachedCode("E}", 1)).isEqualTo("misplaced-field");
  }

  @Test
  void writerRefusesMetadataThatWouldAddFieldsAndTextThatUtf8WouldChange() {
    for (Memory memory :
        List.of(
            Memory.ofMetadata("{},\"tenant\":\"other\""),
            Memory.ofMetadata(""),
            Memory.ofText("\ud800"))) {
      assertThatThrownBy(() -> CommandWriter.toJson(Command.write("a", memory)))
          .isInstanceOf(Rejection.class);
    }
  }

  private static void assertLimit(int limit, String code, IntFunction<String> json) {
    assertThat(parse(json.apply(limit))).isNotNull();
    assertThat(rejection(bytes(json.apply(limit + 1))).reason().code()).isEqualTo(code);
  }

  private static String detachedCode(String text, float value) {
    byte[] json = bytes(text);
    byte[] embedding = Embeddings.toBytes(new float[] {value});
    return catchThrowableOfType(
            Rejection.class, () -> CommandParser.parse(json, 0, json.length, embedding))
        .reason()
        .code();
  }

  private static Command parse(String json) {
    return CommandParser.parse(bytes(json));
  }

  private static Rejection rejection(byte[] json) {
    return catchThrowableOfType(Rejection.class, () -> CommandParser.parse(json));
  }

  private static byte[] bytes(String json) {
    return expand(json).getBytes(UTF_8);
  }

  private static String expand(String json) {
    return json.replaceFirst("^W", "{'type':'write','subject':'alice@example.com'")
        .replaceFirst("^E", "{'type':'erase','subject':'alice@example.com'")
        .replace('\'', '"');
  }

  @ParameterizedTest
  @ValueSource(strings = {"''", "' \\t'", "null", "4.0", "{}", "['a']", "true", "'a\\ud800'"})
  void aMalformedSubject_isRejectedAlikeInAWriteAndInEveryKindOfErasure(String subject) {
    List<String> codes =
        Stream.of("'write','text':'x'", "'erase'", "'erase','purposes':['p']", "'forget','id':'m'")
            .map(type -> bytes("{'type':" + type + ",'subject':" + subject + "}"))
            .map(json -> assertThrows(Rejection.class, () -> CommandParser.parse(json)))
            .map(rejection -> rejection.reason().code())
            .toList();

    assertThat(codes).containsOnly(codes.get(0));
  }
}
