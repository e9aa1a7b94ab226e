package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.fault.Injection;
import io.maxcompute.connector.emulator.http.Exchange;
import io.maxcompute.connector.emulator.http.ServiceError;

/**
 * An authenticated request.
 *
 * @param body empty if it is a stream of rows, which is read from the exchange
 * @param user the access key id
 */
record Call(Exchange exchange, Route route, byte[] body, String user, Injection faults) {
  boolean has(String param) {
    return exchange.params().containsKey(param);
  }

  /** Empty if absent. */
  String param(String name) {
    return exchange.params().getOrDefault(name, "");
  }

  boolean isTrue(String param) {
    return Boolean.parseBoolean(param(param));
  }

  /** Whether a flag is given, bare or as true. */
  boolean isSet(String flag) {
    return has(flag) && (param(flag).isEmpty() || isTrue(flag));
  }

  long number(String name, long otherwise) {
    try {
      return has(name) ? Long.parseLong(param(name)) : otherwise;
    } catch (NumberFormatException e) {
      throw ServiceError.invalid("The parameter " + name + " is not a number: " + param(name));
    }
  }

  /** Empty if absent. */
  String header(String name) {
    return exchange.headers().getOrDefault(name, "");
  }

  /** The emulator's address as this client reaches it, which a container's port mapping changes. */
  String authority() {
    return header("host");
  }
}
