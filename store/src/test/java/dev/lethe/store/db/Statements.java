package dev.lethe.store.db;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.store.db.SourceSql.Text;
import dev.lethe.store.subject.BulkLoad;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Every statement that Lethe sends to its own database. */
final class Statements {
  /** These talk to other databases, or to the embedded stack's PostgreSQL alone. */
  private static final Pattern ELSEWHERE =
      Pattern.compile("^\\.\\./(bench|embedded)/|/(importing|adapters?)/|/stack/Snapshot\\.java");

  static final SourceSql SOURCE = source();

  private Statements() {}

  /** Returns those that are written out in the source, and those that are put together in code. */
  static List<Text> forCockroach() throws SQLException {
    List<Text> all = new ArrayList<>(SOURCE.statements());
    // The auditor's own query goes there.
    all.replaceAll(
        text ->
            new Text(
                text.file(), text.sql().replace("FROM (" + SourceSql.UNKNOWN, "FROM (SELECT 1")));
    Dialect dialect = Dialect.COCKROACHDB;
    Stream.concat(
            dialect.session().stream(),
            Stream.of(
                dialect.snapshot(),
                dialect.lockHead(),
                dialect.delete("expiries", "due_ms, ref", "?::INT8[], ?::BYTEA[]")))
        .forEach(sql -> all.add(new Text("Dialect", sql)));
    for (String object : List.of("TABLE lethe.log", "FUNCTION lethe.delete_unlogged(UUID[])")) {
      for (boolean lacking : List.of(true, false)) {
        String privilege = object.startsWith("TABLE") ? "DELETE" : "EXECUTE";
        all.add(
            new Text(
                "Rights", new Rights.Deviation(Role.JOB, privilege, object, lacking).remedy()));
      }
    }
    all.removeIf(text -> text.file().equals("BulkLoad"));
    all.add(new Text("BulkLoad", bulkInsert()));
    return all;
  }

  /** Numbers the parameters, as the driver does. */
  static String asSent(String sql) {
    AtomicInteger count = new AtomicInteger();
    return Pattern.compile("'[^']*'|\\?")
        .matcher(sql)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group().equals("?") ? "$" + count.incrementAndGet() : match.group()));
  }

  private static String bulkInsert() throws SQLException {
    AtomicReference<String> prepared = new AtomicReference<>();
    PreparedStatement idle = proxy(PreparedStatement.class, (self, method, arguments) -> 0);
    Connection recorder =
        proxy(
            Connection.class,
            (self, method, arguments) -> {
              prepared.set((String) arguments[0]);
              return idle;
            });
    MemoryRow row = new MemoryRow(1, UUID.randomUUID(), 1, 1, 1, 1, new byte[0]);
    BulkLoad.insert(new Tx(recorder, Dialect.COCKROACHDB), List.of(row, row));
    return prepared.get();
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Statements.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static SourceSql source() {
    List<Path> files = new ArrayList<>();
    try {
      for (File module : new File("..").listFiles()) {
        Path main = module.toPath().resolve("src/main/java");
        if (Files.isDirectory(main)) {
          try (Stream<Path> tree = Files.walk(main)) {
            tree.filter(file -> file.toString().endsWith(".java"))
                .filter(file -> !ELSEWHERE.matcher(file.toString()).find())
                .forEach(files::add);
          }
        }
      }
      return new SourceSql(files);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
