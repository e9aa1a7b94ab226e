package io.maxcompute.connector.it.cluster;

import io.maxcompute.connector.examples.launcher.Engine;

class Flink1ClusterIT extends FlinkScenarios {
  Flink1ClusterIT() {
    super(Engine.FLINK_1_20);
  }
}
