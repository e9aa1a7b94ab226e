package io.maxcompute.connector.it.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A JVM that runs a {@link Server}. Calls may overlap, and throw {@link RemoteFailure}. */
public final class Remote<T> implements AutoCloseable {
  private final Process process;
  private final PrintStream calls;
  private final T proxy;
  private final AtomicLong ids = new AtomicLong();
  private final Map<Long, CompletableFuture<Message>> waiting = new ConcurrentHashMap<>();
  private final CompletableFuture<Message> end = new CompletableFuture<>();

  /** Returns at once; the first call waits until the JVM is ready. */
  public Remote(ProcessBuilder command, Class<T> api) throws IOException {
    process = command.start();
    calls = new PrintStream(process.getOutputStream(), true, UTF_8);
    proxy =
        api.cast(
            Proxy.newProxyInstance(
                api.getClassLoader(),
                new Class<?>[] {api},
                (self, method, arguments) -> call(method.getName(), arguments)));
    Thread reader = new Thread(() -> readReplies("See " + command.redirectError().file()));
    reader.setDaemon(true);
    reader.start();
  }

  public T get() {
    return proxy;
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  public long cpuNanos() {
    return process.info().totalCpuDuration().orElseThrow().toNanos();
  }

  @Override
  public void close() {
    Jvms.killWithDescendants(process);
  }

  private @Nullable Object call(String method, Object @Nullable [] arguments)
      throws InterruptedException, ExecutionException {
    long id = ids.incrementAndGet();
    CompletableFuture<Message> reply = new CompletableFuture<>();
    waiting.put(id, reply);
    calls.println(new Message(id, method, arguments).toLine());
    Object result = reply.applyToEither(end, message -> message).get().payload();
    if (result instanceof RemoteFailure failure) {
      throw failure;
    }
    return result;
  }

  private void readReplies(String hint) {
    String reason = "The JVM has ended. ";
    try (BufferedReader replies = process.inputReader(UTF_8)) {
      for (String line = replies.readLine(); line != null; line = replies.readLine()) {
        if (line.startsWith(Message.PREFIX)) {
          Message reply = Message.parse(line);
          CompletableFuture<Message> caller = waiting.remove(reply.id());
          if (caller != null) {
            caller.complete(reply);
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      reason += e + ". ";
    }
    end.complete(new Message(0, "", new RemoteFailure(reason + hint)));
  }
}
