package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.annotation.PublicApi;

/** What may be granted on a project. */
@PublicApi
public enum Privilege {
  /** Describing the project or one of its schemas. */
  READ("Read"),
  /** Listing schemas, tables or instances. */
  LIST("List"),
  /** Running any SQL. */
  CREATE_INSTANCE("CreateInstance"),
  CREATE_TABLE("CreateTable"),
  /** Creating or dropping a schema. */
  CREATE_SCHEMA("CreateSchema");

  /** The name in the service's errors. */
  final String action;

  Privilege(String action) {
    this.action = action;
  }
}
