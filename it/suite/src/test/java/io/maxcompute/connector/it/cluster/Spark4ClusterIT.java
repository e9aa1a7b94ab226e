package io.maxcompute.connector.it.cluster;

import io.maxcompute.connector.examples.launcher.Engine;

class Spark4ClusterIT extends SparkScenarios {
  Spark4ClusterIT() {
    super(Engine.SPARK_4);
  }
}
