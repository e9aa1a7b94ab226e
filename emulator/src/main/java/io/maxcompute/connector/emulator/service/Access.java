package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Privilege;

/** Refuses a request for which its key has no grant. */
final class Access {
  private Access() {}

  static void check(Catalog catalog, Call call) {
    Route route = call.route();
    if (route.project().isEmpty()) {
      return;
    }
    if (!catalog.accounts.mayUse(call.user(), route.project())) {
      throw new ServiceError(
          403, "NoPermission", "You have NO privilege on the project " + route.project());
    }
    Privilege needed =
        switch (route.operation()) {
          case GET_PROJECT, GET_SCHEMA -> Privilege.READ;
          case LIST_SCHEMAS, LIST_TABLES, LIST_INSTANCES -> Privilege.LIST;
          case CREATE_SCHEMA, DROP_SCHEMA -> Privilege.CREATE_SCHEMA;
          case SUBMIT_SQL -> Privilege.CREATE_INSTANCE;
          default -> null;
        };
    if (!catalog.accounts.hasOnlyGrants(call.user())) {
      return;
    }
    synchronized (catalog) {
      // A missing project must give 404, so it is looked up before the grants.
      catalog.project(route.project());
      if (needed != null) {
        catalog.accounts.require(call.user(), needed, route.project());
      } else if (!route.table().isEmpty()) {
        catalog.accounts.require(call.user(), catalog.table(route.tableName()));
      }
    }
  }
}
