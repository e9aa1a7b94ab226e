package io.maxcompute.connector.common.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import org.junit.jupiter.api.Test;

class ReportTest extends OnEmulator {
  @Test
  void endsWithWhatFailedAndItsCodesButNoName() {
    on(Operation.GET_TABLE)
        .inject(Fault.error(403, "NoPermission", "ODPS-0130013: alice may not read payroll"));
    Report report = new Report("a project");
    report.check("Water is wet", true, () -> true);
    report.check("Tables can be read", true, () -> Jobs.read(connect(), "t").isEmpty());

    String text = String.join("\n", report.lines());
    assertThat(text).doesNotContain("alice", "payroll", Emulator.PROJECT, "127.0.0.1");
    assertThat(text.substring(text.indexOf("For a bug report")))
        .contains(
            "1 of 2 required",
            "Tables can be read (ServiceException, HTTP 403 NoPermission, ODPS-0130013)")
        .doesNotContain("Water");
  }
}
