from dataclasses import asdict, replace

import numpy as np
import pytest
import trimesh

from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.collision import girth_of, usual_girth
from chois_scene.body.people import body_of
from chois_scene.body.population import draw_height_m, draw_traits
from chois_scene.body.traits import CHOICES, Traits, fixed_traits, spelt_traits
from chois_scene.errors import InputError
from chois_scene.sensors.keypoints import face_offsets


def test_drawn_people_all_differ_and_cover_every_choice():
    people = [draw_traits(str(seed), {}) for seed in range(300)]
    assert len(set(people)) == 300 and people[7] == draw_traits("7", {})
    for name, choices in CHOICES.items():
        assert {getattr(one, name) for one in people} == set(choices)
    heights = {sex: [] for sex in CHOICES["sex"]}
    for seed, one in enumerate(people):
        heights[one.sex].append(draw_height_m(str(seed), one, (1.5, 1.95)))
    assert min(heights["female"]) >= 1.5 and max(heights["male"]) <= 1.95
    assert 0.08 < np.mean(heights["male"]) - np.mean(heights["female"]) < 0.16
    old, young = ([one.pace for one in people if (one.age > 60) == is_old] for is_old in (True, False))
    assert np.mean(old) < np.mean(young) - 0.03


def test_fixing_a_trait_leaves_the_unrelated_ones():
    drawn = draw_traits("3", {})
    assert draw_traits("3", fixed_traits("top_colour=navy,build=stout")) == replace(
        drawn, top_colour="#000080", build=0.8
    )
    assert all(draw_traits(str(seed), {"sex": "female"}).beard == "none" for seed in range(20))


@pytest.mark.parametrize(
    "given",
    ["age=60,sex=female,skin=0.5", " Sex = Female; skin=0,5; age=60.0", {"skin": "medium", "age": 60, "sex": "female"}],
)
def test_traits_mean_the_same_however_they_are_spelt(given):
    assert spelt_traits(given) == "sex=female,age=60,skin=0.5"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("female", "pairs such as"),
        ("age=7", "from 18 to 85"),
        ("age=30.5", "whole number"),
        ("build=nan", "or slim"),
        ("height=1.8", "--height"),
        ("hat=red", "There are: sex"),
        ("hair=green", "one of bald"),
        ("top_colour=plaid", "CSS colour"),
        ("age=20,age=30", "twice"),
    ],
)
def test_bad_traits_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        spelt_traits(given)


@pytest.mark.parametrize("hair", CHOICES["hair"])
def test_a_body_is_whole_and_stands_on_the_floor_at_its_height(hair):
    traits = draw_traits(hair, {"hair": hair})
    body = body_of(traits, 1.6)
    assert Traits(**asdict(traits)) == traits and body.skeleton.height_m == 1.6
    assert body.vertices[:, 1].min() == pytest.approx(0, abs=0.005)
    assert body.without_hair.vertices[:, 1].max() == pytest.approx(1.6, abs=0.002)
    assert np.allclose(body.weights.sum(axis=1), 1, atol=1e-5) and body.faces.max() == len(body.vertices) - 1
    assert np.isfinite(trimesh.Trimesh(body.vertices, body.faces, process=False).vertex_normals).all()
    assert np.abs(face_offsets(body) - face_offsets(body_of(None, 1.6))).max() < 0.04


def test_sex_and_build_shape_the_body():
    slim, stout = (girth_of(body_of(Traits(build=build), 1.8)) for build in (-1, 1))
    assert slim.hips_m <= usual_girth().hips_m < stout.hips_m - 0.02 and stout.belly_m > slim.belly_m + 0.07
    woman, man = (body_of(Traits(sex=sex)).skeleton.rest_joints[sk.SHOULDERS[0], 0] for sex in CHOICES["sex"])
    assert woman < man - 0.015
    reach_m = body_of(Traits(sex="female", age=80)).skeleton.arm_length_m
    assert reach_m == pytest.approx(bundled_body().skeleton.arm_length_m, abs=0.002)
    assert body_of(None, 1.72) is bundled_body()
