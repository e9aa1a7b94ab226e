package io.maxcompute.connector.common.service;

import java.io.Serializable;

/** One run of a SQL statement in the service. */
public record Instance(String project, String id) implements Serializable {
  String logviewHint() {
    return "For its Logview, run 'wait " + id + ";' in odpscmd.";
  }

  @Override
  public String toString() {
    return "instance " + id + " of project " + project;
  }
}
