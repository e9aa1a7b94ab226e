package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.service.MaxCompute;

/** Spark 3.5 has no procedures. */
abstract class CatalogProcedures {
  abstract MaxCompute service();
}
