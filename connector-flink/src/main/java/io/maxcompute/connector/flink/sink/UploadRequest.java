package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A task's question to its {@link UploadCoordinator}, or its report.
 *
 * @param result null to ask for the handle
 */
record UploadRequest(int task, int tasks, int attempt, @Nullable TaskResult result)
    implements CoordinationRequest {

  /**
   * @param handle null while the write is still being begun
   * @param settled the task's part in the commit, once all tasks have had one
   */
  record Answer(@Nullable WriteHandle handle, @Nullable TaskResult settled)
      implements Serializable {
    /** Flink's RPC loads a response without the job's classes, so one of Flink's own carries it. */
    CoordinationResponse toResponse() {
      try {
        return new CollectCoordinationResponse(
            Base64.getEncoder().encodeToString(InstantiationUtil.serializeObject(this)),
            0,
            new ArrayList<>());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    static Answer of(CoordinationResponse response) throws IOException, ClassNotFoundException {
      byte[] bytes =
          Base64.getDecoder().decode(((CollectCoordinationResponse) response).getVersion());
      return InstantiationUtil.deserializeObject(bytes, Answer.class.getClassLoader());
    }
  }
}
