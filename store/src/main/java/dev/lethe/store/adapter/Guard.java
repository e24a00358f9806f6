package dev.lethe.store.adapter;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** What holds for every adapter, whoever wrote it: a time limit, tenants apart, no id in errors. */
final class Guard implements Adapter {
  private final Adapter adapter;
  private final Settings settings;
  private final Duration timeout;
  private final Optional<String> onlyTenant;

  Guard(Adapter adapter, Settings settings) {
    this.adapter = adapter;
    this.settings = settings;
    timeout = settings.timeout();
    onlyTenant = settings.optional("tenant");
    if (onlyTenant.isPresent() && adapter.separatesTenants()) {
      throw settings.wrong("tenant", "cannot be set on a store whose records name their tenant");
    }
  }

  @Override
  public Counts preview(Target target) {
    return count(target, adapter::preview);
  }

  @Override
  public Counts erase(Target target) {
    return count(target, adapter::erase);
  }

  @Override
  public Counts confirm(Target target) {
    return count(target, adapter::confirm);
  }

  @Override
  public void health() {
    call(Executors.callable(adapter::health));
  }

  @Override
  public boolean separatesTenants() {
    return onlyTenant.isPresent() || adapter.separatesTenants();
  }

  @Override
  public void close() {
    adapter.close();
  }

  private Counts count(Target target, Function<Target, Counts> action) {
    if (!separatesTenants() && !target.tenant().isEmpty()) {
      // Erasing might hit a namesake, and answering zero would be a guess.
      throw failure(
          "the person is in a tenant, and nothing says whose records these are; set "
              + settings.key("tenant")
              + ", or say where each record names its tenant");
    }
    if (onlyTenant.isPresent() && !target.hasTenant(onlyTenant.get())) {
      return Counts.NONE;
    }
    return call(() -> action.apply(target));
  }

  private <T> T call(Callable<T> action) {
    FutureTask<T> task = new FutureTask<>(action);
    Thread thread = new Thread(task, "lethe-store-" + settings.store());
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw failure(
          cause instanceof AdapterException
              ? String.valueOf(cause.getMessage())
              : "its adapter threw " + cause.getClass().getName());
    } catch (TimeoutException e) {
      throw failure(
          "not done within " + settings.key("timeout") + ", " + timeout.toMillis() + " ms");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("interrupted");
    } finally {
      task.cancel(true);
    }
  }

  private AdapterException failure(String why) {
    return new AdapterException("store " + settings.store() + ": " + why);
  }
}
