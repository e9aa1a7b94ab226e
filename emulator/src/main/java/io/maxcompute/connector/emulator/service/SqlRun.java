package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.util.Map;

/**
 * A statement that a client submitted.
 *
 * @param status {@code Running}, {@code Success}, {@code Failed} or {@code Cancelled}
 * @param result the error, if it failed
 */
@PublicApi
public record SqlRun(
    String instanceId,
    String jobName,
    String sql,
    Map<String, String> settings,
    String status,
    String result) {}
