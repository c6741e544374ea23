import chois_scene
from chois_scene.pipeline import run


def test_a_stored_pair_is_checked_with_the_girth_that_it_was_planned_with(tmp_path, monkeypatch):
    girths, plan_pair = [], run.planned_as_a_pair

    def watched(first, second, *rest):
        girths.append(second.config.person)
        return plan_pair(first, second, *rest)

    monkeypatch.setattr(run, "planned_as_a_pair", watched)
    chois_scene.plan("two people carry the coffee table to the shelf", traits="build=0.6", out=tmp_path / "pair")
    chois_scene.plan(plan=tmp_path / "pair")
    assert girths[0] == girths[-1] and len(girths) > 1
