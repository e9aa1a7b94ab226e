package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.common.StoredForm;
import java.io.IOException;
import java.util.List;

/**
 * How far a task has got, as history stores it.
 *
 * @param parts the content of its files so far
 * @param lastIsOpen whether more rows may be appended to the last
 */
record Checkpoint(long rows, List<PartFile.Content> parts, boolean lastIsOpen) {
  /** The name is fixed, because histories of earlier releases use it. */
  static final String PREFIX = "lane_";

  static final Checkpoint START = new Checkpoint(0, List.of(), false);
  private static final int VERSION = 1;

  static Checkpoint load(Session session, int task) throws IOException {
    return session
        .read(PREFIX + task)
        .map(
            bytes ->
                StoredForm.fromBytes(
                    "a download's progress",
                    VERSION,
                    bytes,
                    in ->
                        new Checkpoint(
                            in.readLong(),
                            StoredForm.readList(
                                in, part -> new PartFile.Content(part.readLong(), part.readInt())),
                            in.readBoolean())))
        .orElse(START);
  }

  void save(Session session, int task) throws IOException {
    session.write(
        PREFIX + task,
        StoredForm.toBytes(
            VERSION,
            this,
            (checkpoint, out) -> {
              out.writeLong(rows);
              StoredForm.writeList(
                  parts,
                  out,
                  (part, into) -> {
                    into.writeLong(part.bytes());
                    into.writeInt(part.checksum());
                  });
              out.writeBoolean(lastIsOpen);
            }));
  }
}
