package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.TableId;
import java.util.function.Function;
import org.apache.flink.table.catalog.ObjectPath;

/** What a table takes from its catalog. It stays out of the options, and so out of every plan. */
public record CatalogLink(Settings settings, Function<ObjectPath, TableId> names) {}
