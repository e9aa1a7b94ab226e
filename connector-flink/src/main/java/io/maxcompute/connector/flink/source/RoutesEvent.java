package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.config.TunnelRoutes;
import org.apache.flink.api.connector.source.SourceEvent;

/** Tells a reader the Tunnel endpoints that the enumerator has found, so that it need not ask. */
record RoutesEvent(TunnelRoutes routes) implements SourceEvent {}
