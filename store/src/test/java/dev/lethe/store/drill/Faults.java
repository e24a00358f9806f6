package dev.lethe.store.drill;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** Puts a test between Lethe and one of its services. */
public final class Faults {
  private Faults() {}

  /** The real call. */
  public interface Call {
    Object proceed() throws Throwable;
  }

  /** Runs in place of each method, and may throw, wait or proceed. */
  public interface Interceptor {
    Object intercept(String method, Object[] arguments, Call call) throws Throwable;
  }

  public static <T> T around(Class<T> type, T target, Interceptor interceptor) {
    return type.cast(
        Proxy.newProxyInstance(
            Faults.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                interceptor.intercept(
                    method.getName(),
                    arguments == null ? new Object[0] : arguments,
                    () -> {
                      try {
                        return method.invoke(target, arguments);
                      } catch (InvocationTargetException e) {
                        throw e.getCause();
                      }
                    })));
  }
}
