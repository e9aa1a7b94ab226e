package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * What a session reads: a table or partition, the result of a query, or a table through the Storage
 * API.
 */
public sealed interface DownloadSource extends Serializable {
  /** Empty for an unpartitioned table, for a result and for several partitions. */
  PartitionSpec partition();

  /** The first byte is the transport. */
  void write(DataOutput out) throws IOException;

  static DownloadSource read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case 0 -> new Table(TablePartition.read(in));
      case 1 -> new Result(new Instance(in.readUTF(), in.readUTF()));
      case 2 -> new Storage(TablePartition.read(in), in.readUTF());
      default -> throw new IOException("the transport is unknown");
    };
  }

  /** What Tunnel itself serves. */
  sealed interface OverTunnel extends DownloadSource {
    Call call(String action, String method);
  }

  /** A table or partition. */
  record Table(TablePartition target) implements OverTunnel {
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
      out.writeByte(0);
      target.write(out);
    }

    @Override
    public String toString() {
      return target.toString();
    }
  }

  /** The result of a query. */
  record Result(Instance instance) implements OverTunnel {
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
      out.writeByte(1);
      out.writeUTF(instance.project());
      out.writeUTF(instance.id());
    }

    @Override
    public String toString() {
      return "the result of " + instance;
    }
  }

  /**
   * A table, or some of its partitions, in a session of the Storage API.
   *
   * @param routeToken leads requests to the session's server; may be empty
   */
  record Storage(TablePartition target, String routeToken) implements DownloadSource {
    @Override
    public PartitionSpec partition() {
      return target.partition();
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeByte(2);
      target.write(out);
      out.writeUTF(routeToken);
    }

    @Override
    public String toString() {
      return target + " through the Storage API";
    }
  }
}
