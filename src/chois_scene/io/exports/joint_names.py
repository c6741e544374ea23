"""The joints' names, as SMPL-X has them and as Mixamo's rigs do."""

from ...body.skeleton import JOINT_NAMES

_MIXAMO = {
    **{"pelvis": "Hips", "spine1": "Spine", "spine2": "Spine1", "spine3": "Spine2", "neck": "Neck", "head": "Head"},
    **{"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "foot": "ToeBase"},
    **{"collar": "Shoulder", "shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"},
}


def _mixamo(name: str) -> str:
    side, _, part = name.rpartition("_")
    return f"mixamorig:{side.title()}{_MIXAMO.get(part) or 'Hand' + part.title()}"


NAMES = {"smplx": JOINT_NAMES, "mixamo": tuple(map(_mixamo, JOINT_NAMES))}
