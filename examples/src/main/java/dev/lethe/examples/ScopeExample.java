package dev.lethe.examples;

import dev.lethe.client.LetheApi;
import dev.lethe.client.Refused;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Memory;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Code on another thread stores a memory without being told whom it is about. */
final class ScopeExample {
  private ScopeExample() {}

  static void run(URI server, String token) throws InterruptedException, ExecutionException {
    LetheApi lethe = new LetheApi(server, token);
    Callable<String> remember =
        () -> {
          try {
            return lethe.remember(Memory.ofText("Prefers the aisle")).outcome().wire();
          } catch (Refused refused) {
            return refused.code();
          }
        };

    ExecutorService pool = SubjectScope.carrying(Executors.newSingleThreadExecutor());
    try {
      SubjectScope alice =
          SubjectScope.of(Examples.someone()).withBasis("consent").withPurpose("travel");
      System.out.println("In a scope: " + alice.get(() -> pool.submit(remember)).get());
      System.out.println("Outside one: " + pool.submit(remember).get());
    } finally {
      pool.shutdown();
    }
  }
}
