"""Writes `docs/plan.schema.json` from the classes that read plans."""

import json
from pathlib import Path

from chois_scene.io.plans.schema import PlanFile

schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **PlanFile.model_json_schema()}
(Path(__file__).parents[1] / "docs" / "plan.schema.json").write_text(json.dumps(schema, indent=1) + "\n")
