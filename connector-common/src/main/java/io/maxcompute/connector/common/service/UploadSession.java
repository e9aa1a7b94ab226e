package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.table.TablePartition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/** Names an upload session. Its blocks stay invisible until it is committed. */
public record UploadSession(TablePartition target, String id) implements Serializable {
  public void write(DataOutput out) throws IOException {
    target.write(out);
    out.writeUTF(id);
  }

  public static UploadSession read(DataInput in) throws IOException {
    return new UploadSession(TablePartition.read(in), in.readUTF());
  }

  @Override
  public String toString() {
    return "upload session " + id + " of " + target;
  }
}
