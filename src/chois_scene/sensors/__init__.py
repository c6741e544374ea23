"""Sensor data of a run: colour, depth, instance masks and COCO annotations. `docs/sensors.md` describes the files."""
