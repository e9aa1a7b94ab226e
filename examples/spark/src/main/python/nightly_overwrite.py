"""Replaces one day's revenue by region. Takes the day, as 20260101.

A second run gives the same table, and a failed one leaves the day as it was.
"""
import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

if len(sys.argv) != 2:
    sys.exit("Give the day, such as 20260101.")
partition = f"ds={sys.argv[1]}"

# The endpoint, the project and the key come from the environment.
spark = SparkSession.builder.getOrCreate()
orders = spark.read.format("maxcompute").option("partition", partition).load("orders")
customers = spark.read.format("maxcompute").load("customers")
(
    orders.where(F.col("status") == "paid")
    .join(customers, orders["customer_id"] == customers["id"])
    .groupBy("region")
    .agg(F.count("*").alias("order_count"), F.sum("amount").alias("amount"))
    .write.format("maxcompute")
    .option("partition", partition)
    .mode("overwrite")
    .save("revenue")
)
spark.stop()
