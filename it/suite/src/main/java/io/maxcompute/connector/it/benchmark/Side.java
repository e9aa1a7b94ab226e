package io.maxcompute.connector.it.benchmark;

import java.util.function.LongSupplier;

/** One way to do a case's work, and how long it took. */
final class Side {
  final String label;

  /** How many times as fast as this side the connector should be; 0 for no target. */
  final double target;

  final Samples wall = new Samples();
  final Samples cpu = new Samples();
  private final Runnable work;

  Side(String label, double target, Runnable work) {
    this.label = label;
    this.target = target;
    this.work = work;
  }

  static Side connector(Runnable work) {
    return new Side("Connector", 0, work);
  }

  void measure(LongSupplier cpuNanos) {
    long cpuBefore = cpuNanos.getAsLong();
    long before = System.nanoTime();
    work.run();
    wall.add(System.nanoTime() - before);
    cpu.add(cpuNanos.getAsLong() - cpuBefore);
  }

  void repeat() {
    work.run();
  }

  /** Short runs are noisier and cheaper to repeat than long ones. */
  boolean wantsMore() {
    return (wall.count() < 2 && wall.total() < 60)
        || (wall.count() < 3 && wall.total() < 30)
        || (wall.count() < 7 && wall.total() < 15);
  }
}
