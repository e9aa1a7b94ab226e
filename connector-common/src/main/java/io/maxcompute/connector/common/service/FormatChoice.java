package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.WireFormat;
import java.util.List;

/** Which wire format a transfer uses. */
public final class FormatChoice {
  private FormatChoice() {}

  public static WireFormat of(Settings settings, List<Column> columns) {
    Options.Format asked = settings.get(Options.FORMAT);
    boolean arrowFits = WireFormat.arrowCanCarry(columns);
    if (asked == Options.Format.ARROW && !arrowFits) {
      List<Column> unfit =
          columns.stream().filter(c -> !WireFormat.arrowCanCarry(List.of(c))).toList();
      throw new OptionException(
          "Cannot use 'arrow' for option 'tunnel.format': it cannot carry every value of "
              + Columns.describe(unfit)
              + ". Leave the option at auto.");
    }
    return asked != Options.Format.RECORD && arrowFits ? WireFormat.ARROW : WireFormat.RECORD;
  }

  /** Whether to go on in records after an Arrow request failed. Any other cause fails again. */
  public static boolean fallsBack(Settings settings, ServiceException failure) {
    return settings.get(Options.FORMAT) == Options.Format.AUTO
        && (failure.hasCode("MethodNotAllowed", "InvalidArgument", "NotImplemented")
            || failure.status() == 501);
  }
}
