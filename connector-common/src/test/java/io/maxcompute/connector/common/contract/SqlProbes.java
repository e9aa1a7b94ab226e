package io.maxcompute.connector.common.contract;

import static io.maxcompute.connector.emulator.Emulator.row;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.SqlFailedException;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.service.Submissions;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.table.TableVersion;
import io.maxcompute.connector.common.write.route.WriteMode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Questions about SQL jobs, and about whether SQL and Tunnel see the same values. */
final class SqlProbes {
  /** The vendor's date transform moves times before 1928, and those in China's summer time. */
  private static final List<String> TIMES =
      List.of("1900-01-01 00:00:00", "1988-07-01 00:00:00", "2026-01-02 03:04:05");

  private final Sandbox sandbox;
  private final MaxCompute service;

  SqlProbes(Sandbox sandbox) {
    this.sandbox = sandbox;
    service = sandbox.connect();
  }

  boolean aJobIsListedByNameSoon() {
    TableId table = sandbox.table(Probes.PLAIN);
    Statement statement =
        new Statement("probe the job list", "TRUNCATE TABLE " + table.toSql()).on(table);
    Instance instance = service.sql().run(statement);
    return service.sql().find(statement).filter(instance::equals).isPresent();
  }

  /** The Guid has to last until the listing takes over. */
  boolean aRepeatedSubmissionStartsNothing() throws InterruptedException {
    TableId table = sandbox.table(Probes.PLAIN);
    Statement insert =
        new Statement("probe the Guid", "INSERT INTO " + table.toSql() + " VALUES (1, 'v1')")
            .on(table);
    Supplier<Instance> submission = Submissions.of(service, insert);
    Set<Instance> named = new HashSet<>(List.of(submission.get(), submission.get()));
    sandbox.pass(Duration.ofSeconds(35));
    named.add(submission.get());
    named.forEach(instance -> service.sql().await(insert, instance));
    return named.size() == 1 && sandbox.holdsExactly(table, Jobs.ids(1, 1));
  }

  boolean aCompilerErrorIsRecognised() {
    TableId table = sandbox.table(Probes.PLAIN);
    try {
      sandbox.run(table, "INSERT INTO %1$s SELECT id, absent FROM %1$s");
      return false;
    } catch (SqlFailedException e) {
      return !e.mayHaveWritten();
    }
  }

  /** The user's setting stands in for a tenant whose default is the other syntax. */
  boolean aJobChoosesItsNameSyntax() {
    TableId table = sandbox.table(Probes.PLAIN);
    for (String syntax : List.of("true", "false")) {
      MaxCompute staged =
          sandbox.connect("sink.mode", "staged", "sql.odps.namespace.schema", syntax);
      Jobs.write(staged, table.toString(), WriteMode.OVERWRITE, List.of(Jobs.ids(1, 2)));
    }
    return sandbox.holdsExactly(table, Jobs.ids(1, 2));
  }

  /**
   * Names a moment between two commits in two zones. A service that reads the time in a zone of its
   * own is wrong for at least one of them.
   */
  boolean asOfFollowsTheTimeZoneSetting() throws InterruptedException {
    TableId table = sandbox.table(Probes.DELTA);
    Jobs.upsert(service, table.toString(), Jobs.ids(1, 1));
    sandbox.pass(Duration.ofSeconds(3));
    // The service's clock dates the versions, and this machine's may differ from it.
    Call open =
        Call.tunnel("read the clock", "POST", TablePartition.of(sandbox.table(Probes.PLAIN)))
            .onSession()
            .flag("downloads");
    Instant between = service.http().send(open, Reply::serverTime);
    sandbox.pass(Duration.ofSeconds(3));
    Jobs.upsert(service, table.toString(), Jobs.ids(2, 2));
    return Stream.of(TableVersion.ZONE, "Asia/Shanghai")
        .allMatch(zone -> rowsAsOf(table, between, zone).equals(Jobs.ids(1, 1)));
  }

  private List<List<Object>> rowsAsOf(TableId table, Instant time, String zone) {
    String local =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT)
            .format(time.atZone(ZoneId.of(zone)));
    String sql = "SELECT * FROM %s TIMESTAMP AS OF '%s'".formatted(table.toSql(), local);
    Statement select = new Statement("read an old version", sql).on(table).inZone(zone);
    return Jobs.read(service, Relation.of(service, service.sql().run(select)));
  }

  boolean sessionsCarryTheDateTransformHeader() {
    TablePartition table = TablePartition.of(sandbox.table("(d DATETIME)"));
    Call open = Call.tunnel("probe a download", "POST", table).onSession().flag("downloads");
    return service.http().send(open, r -> "true".equals(r.header("odps-tunnel-date-transform")));
  }

  boolean datetimesAgreeWithSql(String format) {
    MaxCompute utc = sandbox.connect("tunnel.format", format, "sql.odps.sql.timezone", "UTC");
    List<List<Object>> instants =
        TIMES.stream().map(time -> row(Instant.parse(time.replace(' ', 'T') + "Z"))).toList();

    TableId bySql = sandbox.table("(d DATETIME)");
    String values =
        TIMES.stream().map(time -> "(DATETIME '" + time + "')").collect(Collectors.joining(", "));
    utc.sql()
        .run(
            new Statement("insert times", "INSERT INTO " + bySql.toSql() + " VALUES " + values)
                .on(bySql));

    TableId byTunnel = sandbox.table("(d DATETIME)");
    Jobs.write(utc, byTunnel.toString(), WriteMode.APPEND, List.of(instants));
    Statement select =
        new Statement("show times", "SELECT CAST(d AS STRING) AS d FROM " + byTunnel.toSql());
    Relation shown = Relation.of(utc, utc.sql().run(select.on(byTunnel)));

    return Set.copyOf(Jobs.read(utc, bySql.toString())).equals(Set.copyOf(instants))
        && Set.copyOf(Jobs.read(service, shown))
            .equals(TIMES.stream().map(time -> row(time)).collect(Collectors.toSet()));
  }
}
