package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/** What a download session reads: a table or partition, or the result of a query. */
public sealed interface DownloadSource extends Serializable {
  /** Empty for an unpartitioned table and for a result. */
  PartitionSpec partition();

  Call call(String action, String method);

  void write(DataOutput out) throws IOException;

  static DownloadSource read(DataInput in) throws IOException {
    return in.readBoolean()
        ? new Result(new Instance(in.readUTF(), in.readUTF()))
        : new Stored(TablePartition.read(in));
  }

  /** A table or partition. */
  record Stored(TablePartition target) implements DownloadSource {
    @Override
    public PartitionSpec partition() {
      return target.partition();
    }

    @Override
    public Call call(String action, String method) {
      return Call.tunnel(action, method, target);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(false);
      target.write(out);
    }

    @Override
    public String toString() {
      return target.toString();
    }
  }

  /** The result of a query. */
  record Result(Instance instance) implements DownloadSource {
    @Override
    public PartitionSpec partition() {
      return PartitionSpec.NONE;
    }

    @Override
    public Call call(String action, String method) {
      return Call.tunnel(action, method, instance.project(), List.of("instances", instance.id()));
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(true);
      out.writeUTF(instance.project());
      out.writeUTF(instance.id());
    }

    @Override
    public String toString() {
      return "the result of " + instance;
    }
  }
}
