package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.fault.Fault.Point;
import io.maxcompute.connector.emulator.http.Exchange;
import io.maxcompute.connector.emulator.http.Pacer;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.RequestBody;
import java.io.FilterOutputStream;
import java.io.Flushable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The faults of one request, set off as it passes each point. Used by the emulator only. */
public final class Injection {
  /** Replaces the reply with one that the service did not write. */
  public static final class ForeignReply extends RuntimeException {
    private final transient Reply reply;

    ForeignReply(Reply reply) {
      this.reply = reply;
    }

    public Reply reply() {
      return reply;
    }
  }

  /** Ends the response where it stands. */
  public static final class EndOfResponse extends RuntimeException {}

  private final List<Fault> pending;
  private final Exchange exchange;
  private final Set<Gate> allGates;
  private final BooleanSupplier cleared;
  private final List<Gate> passedGates = new ArrayList<>();
  private OutputStream response = OutputStream.nullOutputStream();
  private boolean corruptNext;
  private boolean rowsEnded;

  Injection(List<Fault> faults, Exchange exchange, Set<Gate> allGates, BooleanSupplier cleared) {
    this.pending = faults;
    this.exchange = exchange;
    this.allGates = allGates;
    this.cleared = cleared;
  }

  public void arrived() throws IOException {
    fire(Point.ARRIVAL, 0);
  }

  public void bodyReceived() throws IOException {
    fire(Point.BODY, 0);
  }

  public void applied() throws IOException {
    fire(Point.APPLIED, 0);
  }

  /** The number of rows sent at which the next fault is due. */
  public long nextRow() {
    return next(Point.ROWS);
  }

  /** Returns whether to send further rows. The rows so far are flushed before a fault strikes. */
  public boolean rowsSent(long count, Flushable rows) throws IOException {
    if (nextRow() > count) {
      return true;
    }
    rows.flush();
    fire(Point.ROWS, count);
    return !rowsEnded;
  }

  /** Splits off the faults that outlive the request, inside its instance; null if none does. */
  public @Nullable Injection forInstance() {
    List<Fault> inside = new ArrayList<>(pending);
    inside.removeIf(fault -> fault.point != Point.BEFORE_SQL && fault.point != Point.AFTER_SQL);
    return inside.isEmpty() ? null : new Injection(inside, exchange, allGates, cleared);
  }

  public void beforeSql() throws IOException {
    fire(Point.BEFORE_SQL, 0);
  }

  public void afterSql() throws IOException {
    fire(Point.AFTER_SQL, 0);
  }

  public void finished() {
    passedGates.forEach(Gate::finished);
  }

  /** Reads the whole body of an upload. */
  public List<byte[]> receive(RequestBody body, Pacer pacer) throws IOException {
    List<byte[]> chunks = new ArrayList<>();
    long position = 0;
    for (byte[] chunk = body.next(); chunk != null; chunk = body.next()) {
      for (long due = next(Point.REQUEST_BYTES);
          due < position + chunk.length;
          due = next(Point.REQUEST_BYTES)) {
        fire(Point.REQUEST_BYTES, due);
        if (corruptNext) {
          chunk[(int) (due - position)] ^= (byte) 0xff;
          corruptNext = false;
        }
      }
      position += chunk.length;
      chunks.add(chunk);
      pacer.pace(chunk.length);
    }
    bodyReceived();
    return chunks;
  }

  /** Wraps the stream that a response's body goes to. */
  public OutputStream sending(OutputStream target, LongConsumer sentBytes) {
    response = target;
    return new FilterOutputStream(target) {
      private long position;

      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        int end = offset + length;
        while (offset < end) {
          if (next(Point.RESPONSE_BYTES) <= position) {
            out.flush();
            fire(Point.RESPONSE_BYTES, position);
          }
          int count = 1;
          if (corruptNext) {
            out.write(~bytes[offset]);
            corruptNext = false;
          } else {
            count = (int) Math.min(end - offset, next(Point.RESPONSE_BYTES) - position);
            out.write(bytes, offset, count);
          }
          offset += count;
          position += count;
          sentBytes.accept(count);
        }
      }
    };
  }

  void corruptNextByte() {
    corruptNext = true;
  }

  void endWith(byte[] last) throws IOException {
    response.write(last);
    throw new EndOfResponse();
  }

  void endRows() {
    rowsEnded = true;
  }

  void hold(Gate gate) throws InterruptedException {
    allGates.add(gate);
    if (cleared.getAsBoolean()) {
      gate.release();
    }
    passedGates.add(gate);
    gate.pass();
  }

  void stall(Duration longest) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + longest.toNanos();
    while (exchange.isOpen() && !cleared.getAsBoolean() && System.nanoTime() - deadline < 0) {
      Thread.sleep(20);
    }
    throw new IOException("Injected stall");
  }

  private long next(Point point) {
    long next = Long.MAX_VALUE;
    for (Fault fault : pending) {
      if (fault.point == point) {
        next = Math.min(next, fault.position);
      }
    }
    return next;
  }

  private void fire(Point point, long position) throws IOException {
    for (Fault fault : List.copyOf(pending)) {
      if (fault.point == point && fault.position <= position) {
        pending.remove(fault);
        try {
          fault.action.run(this);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException("The emulator is closing");
        }
      }
    }
  }
}
