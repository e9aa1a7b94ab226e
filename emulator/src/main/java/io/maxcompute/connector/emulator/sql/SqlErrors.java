package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.http.ServiceError;

/** Task failures, with the service's error numbers. */
final class SqlErrors {
  private SqlErrors() {}

  static ServiceError parse(String problem) {
    return ServiceError.invalid("ODPS-0130161:Parse exception - " + problem);
  }

  static ServiceError semantic(String problem) {
    return ServiceError.invalid("ODPS-0130071:Semantic analysis exception - " + problem);
  }
}
