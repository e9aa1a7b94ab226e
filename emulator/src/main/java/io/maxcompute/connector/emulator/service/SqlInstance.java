package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.fault.Injection;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.sql.Outcome;
import io.maxcompute.connector.emulator.sql.Session;
import io.maxcompute.connector.emulator.sql.Sql;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A job with one SQL task. */
final class SqlInstance {
  /** The task's status, spelled as the API does. */
  enum Status {
    Running,
    Success,
    Failed,
    Cancelled
  }

  final String id;
  final String jobName;
  final String taskName;
  final String sql;
  final Session session;
  final Instant started;
  Status status = Status.Running;
  Outcome outcome = Outcome.of("");
  Instant ended;

  /** Whether a fault holds the statement back before it has begun, as a full queue would. */
  volatile boolean queued;

  SqlInstance(String id, String jobName, String taskName, String sql, Session session) {
    this.id = id;
    this.jobName = jobName;
    this.taskName = taskName;
    this.sql = sql;
    this.session = session;
    this.started = session.catalog().clock.now();
    this.ended = started;
  }

  boolean isRunning() {
    return status == Status.Running;
  }

  /** Runs the statement, unless the instance is stopped first. */
  void run(@Nullable Injection faults) {
    try {
      if (faults != null) {
        faults.beforeSql();
        queued = false;
      }
      Sql.check(sql);
      Outcome result;
      synchronized (session.catalog()) {
        if (!isRunning()) {
          return;
        }
        result = Sql.run(session, sql);
        if (faults == null) {
          end(Status.Success, result);
          return;
        }
      }
      faults.afterSql();
      end(Status.Success, result);
    } catch (ServiceError e) {
      end(Status.Failed, Outcome.of(e.getMessage()));
    } catch (IOException | RuntimeException | LinkageError e) {
      end(Status.Failed, Outcome.of("ODPS-0010000:System internal error - " + e));
    } finally {
      if (faults != null) {
        faults.finished();
      }
    }
  }

  void end(Status last, Outcome result) {
    synchronized (session.catalog()) {
      if (isRunning()) {
        status = last;
        outcome = result;
        ended = session.catalog().clock.now();
      }
    }
  }
}
