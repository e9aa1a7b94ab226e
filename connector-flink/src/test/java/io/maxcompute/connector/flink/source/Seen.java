package io.maxcompute.connector.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.Cluster;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** The ids that a job's rows had, and the tasks that saw them. */
final class Seen implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Queue<long[]>> ALL = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  Seen() {
    ALL.put(id, new ConcurrentLinkedQueue<>());
  }

  void read(StreamExecutionEnvironment env, MaxComputeSource.Builder source) {
    env.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "source")
        .uid("source")
        .map(
            new RichMapFunction<RowData, Boolean>() {
              private static final long serialVersionUID = 1L;

              @Override
              public Boolean map(RowData values) {
                return ALL.get(id)
                    .add(
                        new long[] {
                          values.getLong(0),
                          getRuntimeContext().getTaskInfo().getIndexOfThisSubtask()
                        });
              }
            })
        .sinkTo(new org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink<>());
  }

  List<Long> ids() {
    return ALL.get(id).stream().map(seen -> seen[0]).sorted().toList();
  }

  Set<Long> tasks() {
    return ALL.get(id).stream().map(seen -> seen[1]).collect(Collectors.toSet());
  }

  void await(List<Long> expected) {
    Cluster.await("rows " + expected, () -> ALL.get(id).size() >= expected.size());
    assertThat(ids()).isEqualTo(expected);
  }
}
