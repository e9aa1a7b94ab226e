package io.maxcompute.connector.it.cluster;

import io.maxcompute.connector.examples.launcher.Engine;

class Flink2ClusterIT extends FlinkScenarios {
  Flink2ClusterIT() {
    super(Engine.FLINK_2);
  }
}
