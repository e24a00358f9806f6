package dev.lethe.examples;

import dev.lethe.client.LetheApi;
import dev.lethe.client.Refused;
import dev.lethe.client.guard.Rules;
import dev.lethe.client.guard.ToolGuard;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** The guard around a plain function. The function only pretends, so nothing is deleted. */
final class GuardExample {
  private GuardExample() {}

  static void run(URI server, String token) {
    LetheApi lethe = new LetheApi(server, token);

    ToolGuard guard = new ToolGuard(lethe::send, Rules.DEFAULT.protecting(Path.of("records")));
    Function<String, String> delete = guard.wrap("delete", path -> "deleted");

    for (String path : List.of("drafts/old.txt", "drafts/../records/2027.db")) {
      try {
        System.out.println(path + ": " + delete.apply(path));
      } catch (Refused refused) {
        System.out.println(path + ": " + refused.code());
      }
    }
  }
}
