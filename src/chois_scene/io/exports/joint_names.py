"""The joints' names, as SMPL-X has them, and as Mixamo's rigs and Unreal's mannequin do."""

from ...body.skeleton import JOINT_NAMES

_MIXAMO = {
    **{"pelvis": "Hips", "spine1": "Spine", "spine2": "Spine1", "spine3": "Spine2", "neck": "Neck", "head": "Head"},
    **{"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "foot": "ToeBase"},
    **{"collar": "Shoulder", "shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"},
}
_UNREAL = {
    **{
        "pelvis": "pelvis",
        "neck": "neck_01",
        "head": "head",
        "hip": "thigh",
        "knee": "calf",
        "ankle": "foot",
        "foot": "ball",
    },
    **{"collar": "clavicle", "shoulder": "upperarm", "elbow": "lowerarm", "wrist": "hand"},
}


def _unreal(name: str) -> str:
    side, _, part = name.rpartition("_")
    return (_UNREAL.get(part) or f"{part[:-1]}_0{part[-1]}") + (f"_{side[0]}" if side else "")


def _mixamo(name: str) -> str:
    side, _, part = name.rpartition("_")
    return f"mixamorig:{side.title()}{_MIXAMO.get(part) or 'Hand' + part.title()}"


NAMES = {"smplx": JOINT_NAMES, "mixamo": tuple(map(_mixamo, JOINT_NAMES)), "unreal": tuple(map(_unreal, JOINT_NAMES))}
