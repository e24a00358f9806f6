package dev.lethe.cli.api;

import dev.lethe.cli.rig.Rig;
import dev.lethe.cli.stack.Consoles;
import dev.lethe.console.Console;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenFile;
import dev.lethe.console.access.TokenRole;
import dev.lethe.inference.TinyModels;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An installation with its tokens and servers. */
public final class Served implements AutoCloseable {
  public final Rig rig = new Rig();
  public final TokenFile tokens = new TokenFile(rig.folder().root().resolve("hashes"));
  public final Console console;
  public final Caller admin;
  private final List<Console> servers = new ArrayList<>();
  private int names;

  Served() {
    this(Map.of());
  }

  public Served(Map<String, String> options) {
    options.forEach(rig::set);
    rig.set("lethe.api.tokens", rig.folder().root().resolve("hashes").toString());
    rig.set("lethe.api.model", model().toString());
    rig.set("lethe.api.port", "0").prepare();
    Consoles.addUsers(rig.store().db()).forEach(rig::set);
    String secret = create(new Token("admin", Set.of(TokenRole.values()), null));
    console = serve(Map.of());
    admin = new Caller(console.url(), secret);
  }

  /** Returns one whose job runs and has signed its first checkpoint. */
  public static Served running(Map<String, String> options) {
    Served served = new Served(options);
    served.rig.start(1);
    served.rig.entries();
    return served;
  }

  public Console serve(Map<String, String> overrides) {
    Map<String, String> options = new HashMap<>(rig.options());
    options.putAll(overrides);
    servers.add(Consoles.start(options));
    return servers.get(servers.size() - 1);
  }

  Caller caller(String tenant, TokenRole... roles) {
    return new Caller(console.url(), create(new Token("t" + names++, Set.of(roles), tenant)));
  }

  private Path model() {
    try {
      return TinyModels.bert(rig.folder().root().resolve("tiny"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String create(Token token) {
    try {
      return tokens.create(token);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    servers.forEach(Console::close);
    rig.close();
  }
}
