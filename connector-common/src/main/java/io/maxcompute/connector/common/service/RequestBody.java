package io.maxcompute.connector.common.service;

import java.io.IOException;
import java.io.OutputStream;

/** The bytes of a request. Each use writes all of them anew, and leaves the stream open. */
public interface RequestBody {
  void writeTo(OutputStream out) throws IOException;
}
