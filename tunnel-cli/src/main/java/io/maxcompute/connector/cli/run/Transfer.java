package io.maxcompute.connector.cli.run;

import io.maxcompute.connector.cli.history.Session;
import java.io.IOException;

/** Moves rows between a table and files. Making one checks its flags and touches nothing. */
public interface Transfer {
  /** Does whatever the session's earlier runs have left to do. */
  Session.Status run(Run run) throws IOException;

  /** Whether its local side can be read or written again. */
  boolean canResume();
}
