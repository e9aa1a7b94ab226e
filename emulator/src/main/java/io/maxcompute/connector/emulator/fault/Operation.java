package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.annotation.Internal;
import io.maxcompute.connector.emulator.annotation.PublicApi;

/** What a request asks for. */
@PublicApi
public enum Operation {
  /** Asks the API for the Tunnel endpoint. */
  ROUTE,
  GET_TENANT,
  LIST_PROJECTS,
  GET_PROJECT,
  LIST_SCHEMAS,
  GET_SCHEMA,
  CREATE_SCHEMA,
  DROP_SCHEMA,
  LIST_TABLES,
  GET_TABLE,
  LIST_PARTITIONS,
  GET_PARTITION,
  SUBMIT_SQL,
  LIST_INSTANCES,
  /** Reads an instance's status, task status, result or source. */
  GET_INSTANCE,
  STOP_INSTANCE,
  /** Asks for a Logview token. */
  AUTHORIZE,
  /** Opens a download session on a table, a partition or an instance's result. */
  CREATE_DOWNLOAD,
  GET_DOWNLOAD,
  /** Downloads a range of rows. */
  READ,
  COMPLETE_DOWNLOAD,
  CREATE_UPLOAD,
  /** Reads an upload session's status and block list. */
  GET_UPLOAD,
  WRITE_BLOCK,
  COMMIT_UPLOAD,
  CREATE_UPSERT,
  GET_UPSERT,
  WRITE_UPSERT,
  COMMIT_UPSERT,
  ABORT_UPSERT,
  CREATE_STREAM,
  GET_STREAM,
  WRITE_STREAM,
  ABORT_STREAM,
  /** Reads a table's first rows: as Arrow from Tunnel, or as CSV from the API. */
  PREVIEW,
  /** Opens a read session of the Storage API. */
  CREATE_STORAGE_SESSION,
  GET_STORAGE_SESSION,
  /** Reads a split or a range of rows through the Storage API. */
  READ_STORAGE,
  /** Anything that the emulator does not implement. */
  UNSUPPORTED;

  /** Whether the request's body is a stream of rows. */
  @Internal
  public boolean uploadsRows() {
    return this == WRITE_BLOCK || this == WRITE_UPSERT || this == WRITE_STREAM;
  }

  /** Whether the response's body is a stream of rows. */
  @Internal
  public boolean downloadsRows() {
    return this == READ || this == READ_STORAGE;
  }
}
