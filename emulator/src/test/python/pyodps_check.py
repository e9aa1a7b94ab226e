"""Drives an emulator on this machine with PyODPS, and leaves the table `visits` for other readers.

Usage: python pyodps_check.py PORT
Needs pyodps, pyarrow, pandas and lz4.
"""

import sys

from odps import ODPS
from odps.models import Table
from odps.tunnel import TableTunnel

TABLE = "visits"
# Enough rows for several LZ4 blocks, which Python links to one another.
BATCH = [[i, f"page-{i % 7}"] for i in range(20_000)]
STREAMED = [[20_000, "茶"], [20_001, None]]


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        sys.exit(f"{what}: expected {expected!r:.200}, got {actual!r:.200}")
    print(f"ok: {what}")


def write(odps: ODPS) -> Table:
    odps.delete_table(TABLE, if_exists=True)
    table = odps.create_table(TABLE, ("id bigint, page string", "ds string"))
    for day in ("20260101", "20260102", "20260103"):
        table.create_partition(f"ds={day}")
    tunnel = TableTunnel(odps)

    upload = tunnel.create_upload_session(TABLE, "ds=20260101", compress_algo="lz4")
    with upload.open_record_writer(0, compress=True) as writer:
        for row in BATCH:
            writer.write(table.new_record(row))
    upload.commit([0])

    stream = tunnel.create_stream_upload_session(TABLE, "ds=20260102")
    with stream.open_record_writer() as writer:
        for row in STREAMED:
            writer.write(table.new_record(row))
    return table


def check(odps: ODPS, table: Table) -> None:
    for source, legacy in (("the API", True), ("Tunnel", False)):
        head = table.head(5, partition="ds=20260102", use_legacy=legacy)
        expect(f"head() from {source}", [[int(r["id"]), r["page"]] for r in head], STREAMED)

    # The last partition is empty, so it does not count.
    expect("get_max_partition()", table.get_max_partition().partition_spec["ds"], "20260102")

    query = odps.execute_sql(f"SELECT id, page FROM {TABLE} WHERE ds > '2026' ORDER BY id")
    with query.open_reader(tunnel=True, arrow=True) as reader:
        rows = [[r["id"], r["page"]] for r in reader.read_all().to_pylist()]
    expect("a query in Arrow", rows, BATCH + STREAMED)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    client = ODPS("demo", "demo-secret", "demo", endpoint=f"http://127.0.0.1:{sys.argv[1]}/api")
    check(client, write(client))
