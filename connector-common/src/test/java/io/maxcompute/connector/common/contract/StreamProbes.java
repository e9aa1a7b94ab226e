package io.maxcompute.connector.common.contract;

import static io.maxcompute.connector.emulator.Emulator.row;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import java.time.Duration;
import java.util.List;

/** Questions about stream upload, which {@code sink.delivery-guarantee=at-least-once} uses. */
final class StreamProbes {
  private final Sandbox sandbox;
  private final MaxCompute service;

  StreamProbes(Sandbox sandbox) {
    this.sandbox = sandbox;
    service = sandbox.connect("sink.delivery-guarantee", "at-least-once");
  }

  /** A checkpoint relies on this, because it keeps no copy of the rows. */
  boolean rowsAreStoredWhenTheirRequestReturns() {
    TableId table = sandbox.table(Probes.PLAIN);
    WriteSpec spec = Jobs.spec(service, table.toString(), WriteMode.APPEND);
    try (StreamWriter writer = open(spec)) {
      for (long last = 3; last <= 6; last += 3) {
        Jobs.put(writer, spec, Jobs.ids(last - 2, last));
        writer.flush();
        if (!sandbox.holdsExactly(table, Jobs.ids(1, last))) {
          return false;
        }
      }
      return true;
    }
  }

  boolean aColumnAddedDuringAStreamIsNull() {
    TableId table = sandbox.table(Probes.PLAIN + " PARTITIONED BY (ds STRING)");
    WriteSpec spec = Jobs.spec(service, table.toString(), WriteMode.APPEND);
    try (StreamWriter writer = open(spec)) {
      Jobs.put(writer, spec, List.of(row(1L, "v1", "a")));
      writer.flush();
      service.ddl().addMissingColumns(table, List.of(new Column("added", McType.INT)));
      Jobs.put(writer, spec, List.of(row(2L, "v2", "a")));
      writer.flush();
    }
    return sandbox.holdsExactly(table, List.of(row(1L, "v1", null, "a"), row(2L, "v2", null, "a")));
  }

  private StreamWriter open(WriteSpec spec) {
    return StreamWriter.open(service, spec, Jobs.SPOOL, Duration.ofMinutes(1), 1);
  }
}
