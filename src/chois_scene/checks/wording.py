"""Every check of `limits.py` in plain words, for messages and reports."""

from typing import NamedTuple


class CheckWords(NamedTuple):
    label: str
    unit: str
    fault: str
    """What a viewer sees when the limit is missed."""
    definition: str


WORDS = {
    "foot_slip_cm_s": CheckWords(
        "Foot slip", "cm/s", "The feet slide over the ground", "The mean ground speed of the slowest foot joint."
    ),
    "foot_skate_cm_s": CheckWords(
        "Foot skating",
        "cm/s",
        "The feet skate for a moment",
        "The mean ground speed of the slowest foot joint, in the worst second.",
    ),
    "foot_float_cm": CheckWords(
        "Foot float",
        "cm",
        "The feet float above the ground, or sink into it",
        "The lower toe's distance from its standing height, at the 99th percentile of the frames.",
    ),
    "foot_sunk_cm": CheckWords(
        "Foot in a step",
        "cm",
        "A foot sinks into a stair, a sill or a rug",
        "The greatest depth of a sole in uneven ground.",
    ),
    "foot_overhang_pct": CheckWords(
        "Foot overhang",
        "%",
        "A planted foot hangs over an edge",
        "On uneven ground, the greatest share of a planted sole that has nothing under it.",
    ),
    "foot_moved_cm": CheckWords(
        "Feet moved by the clean-up",
        "cm",
        "The clean-up had to move the feet far to their footholds",
        "On uneven ground, the mean distance by which the clean-up moved the planted toes.",
    ),
    "jerk_m_s3": CheckWords("Jerk", "m/s³", "The body jitters", "The mean jerk of the 22 body joints."),
    "pop_m_s2": CheckWords(
        "Joint acceleration", "m/s²", "A joint jumps between frames", "The greatest acceleration of a body joint."
    ),
    "unheld_pct": CheckWords(
        "Object unheld",
        "%",
        "The object moves with no hand on it",
        "Of the frames in which the object moves, the share with no palm within 5 cm of it.",
    ),
    "object_pop_m_s2": CheckWords(
        "Object acceleration", "m/s²", "The object jumps between frames", "The object's greatest acceleration."
    ),
    "rest_gap_cm": CheckWords(
        "Gap under the object",
        "cm",
        "The object is left above its support, or sunk into it",
        "The distance between the placed object's underside and its support, up to 100.",
    ),
    "rest_tilt_deg": CheckWords(
        "Tilt of the object", "°", "The object is left tilted", "The placed object's angle from how it should rest."
    ),
    "body_scene_frames": CheckWords(
        "Body through the scene",
        "frames",
        "The body passes through furniture or a wall",
        "The frames in which a bone passes through a mesh, or within 2 cm of a scanned point.",
    ),
    "object_scene_frames": CheckWords(
        "Object through the scene",
        "frames",
        "The object passes through furniture or a wall",
        "The frames in which the object, in transit, passes through a mesh or within 2 cm of a scanned point.",
    ),
    "body_object_pct": CheckWords(
        "Body in the object",
        "%",
        "The object passes through the trunk or a leg",
        "The share of a step's frames in which a bone of the trunk or legs is in the object's surface.",
    ),
    "off_balance_cm": CheckWords(
        "Loss of balance",
        "cm",
        "The person leans so far that they would fall",
        "How far the zero-moment point of the person and a lifted load is outside the feet, in the worst half second.",
    ),
    "stooped_walk_m": CheckWords(
        "Stooped walk",
        "m",
        "The person walks bent double",
        "The distance that a step walks with the trunk over 60 degrees from upright, unless it slides a low object.",
    ),
    "overhang_cm": CheckWords(
        "Object overhang",
        "cm",
        "The object is left where it would topple",
        "How far the placed object's centre of mass is outside the supported part of its base; 100 with no support.",
    ),
    "arm_object_cm": CheckWords(
        "Arm in the object",
        "cm",
        "An arm sinks into the object",
        "The depth of the deepest point of either arm in the object, averaged over the worst second.",
    ),
    "grasp_effort_pct": CheckWords(
        "Grasp effort",
        "%",
        "The hands could not bear the load as they hold it",
        "The share of their strength that the hands need as they are posed: the median over a hold, up to 1,000.",
    ),
    "handle_slip_cm": CheckWords(
        "Slip on a handle",
        "cm",
        "The hand slips off the handle",
        "A palm's greatest distance from its place on the handle of a door or a drawer.",
    ),
    "grip_slip_cm": CheckWords(
        "Slip on a shared load",
        "cm",
        "A hand slips on what two people hold",
        "A palm's greatest distance from its place on a thing that two people carry or hand over.",
    ),
    "off_joint_cm": CheckWords(
        "Door off its joint",
        "cm",
        "A door or a drawer comes off its hinge or its rails",
        "The greatest distance of a point of a door or a drawer from where its joint would have it.",
    ),
    "seat_depth_cm": CheckWords(
        "Depth in the seat",
        "cm",
        "The body sinks into the seat or the bed",
        "The greatest depth of the buttocks and thighs in their seat; on a bed, also of the back, head and legs.",
    ),
    "seat_gap_cm": CheckWords(
        "Gap over the seat",
        "cm",
        "The body hovers above the seat or the bed",
        "The widest gap under the buttocks of someone who sits, or under the back, head or a leg of someone who lies.",
    ),
    "seat_slide_cm": CheckWords(
        "Slide on the seat",
        "cm",
        "The hips slide over the seat",
        "How far the pelvis moves over the seat once it has touched, besides the planned shift on to a bed.",
    ),
    "gaze_off_deg": CheckWords(
        "Gaze error",
        "°",
        "The person looks the wrong way",
        "The median angle between the way that the face points and where a look aims it.",
    ),
    "body_moved_cm": CheckWords(
        "Body moved by the clean-up",
        "cm",
        "The clean-up had to move the body far from the model's motion",
        "The mean distance by which the clean-up moved the 22 body joints.",
    ),
    "object_moved_cm": CheckWords(
        "Object moved by the clean-up",
        "cm",
        "The clean-up had to move the object far from the model's motion",
        "The mean distance by which the clean-up moved the object while it is held.",
    ),
    "relation_missed": CheckWords(
        "Relation missed",
        "",
        "A step does not end as it was asked to",
        "1 if a step's relation or goal, such as 'on the table', does not hold at its end, and otherwise 0.",
    ),
    "body_person_frames": CheckWords(
        "People touching",
        "frames",
        "Two people run into each other",
        "The frames in which a person's collision spheres touch another person's.",
    ),
    "body_load_frames": CheckWords(
        "Body touching another's load",
        "frames",
        "A person runs into something that another moves",
        "The frames in which a person's collision spheres touch a thing that another person moves.",
    ),
    "load_load_frames": CheckWords(
        "Loads touching",
        "frames",
        "Things that two people move run into each other",
        "The frames in which a thing that one person moves touches a thing that another moves.",
    ),
    "flesh_scene_cm": CheckWords(
        "Flesh in the scene",
        "cm",
        "The body sinks into furniture or a wall",
        "The greatest depth of the body's collision spheres and fingers in the scene.",
    ),
    "flesh_object_cm": CheckWords(
        "Flesh in the object",
        "cm",
        "The body sinks into the object",
        "The greatest depth of the body's collision spheres in the object, not counting arms and hands.",
    ),
}


def failure_in_words(name: str, value: float, limit: float) -> str:
    """Such as "the object moves with no hand on it: unheld_pct is 45.4 (limit 1)". A stored name may be unknown."""
    figures = f"{name} is {value:.1f} (limit {limit:g})"
    return f"{WORDS[name].fault[0].lower()}{WORDS[name].fault[1:]}: {figures}" if name in WORDS else figures
