package io.maxcompute.connector.it.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Serves the calls of a {@link Remote}, in the JVM that it started. */
public final class Server {
  private Server() {}

  /** Serves each call in a thread of its own, and ends the JVM when the caller is gone. */
  public static <T> void serve(Class<T> api, T target) throws IOException {
    PrintStream replies = System.out;
    System.setOut(System.err);
    BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = calls.readLine(); line != null; line = calls.readLine()) {
      Message call = Message.parse(line);
      new Thread(() -> replies.println(answer(api, target, call)), "call-" + call.id()).start();
    }
    System.exit(0);
  }

  private static String answer(Class<?> api, Object target, Message call) {
    Method method =
        Arrays.stream(api.getMethods())
            .filter(each -> each.getName().equals(call.method()))
            .findAny()
            .orElseThrow();
    try {
      Object result = method.invoke(target, (Object[]) call.payload());
      return new Message(call.id(), call.method(), result).toLine();
    } catch (ReflectiveOperationException | RuntimeException e) {
      Throwable cause =
          e instanceof InvocationTargetException && e.getCause() != null ? e.getCause() : e;
      return new Message(call.id(), call.method(), RemoteFailure.of(cause)).toLine();
    }
  }
}
