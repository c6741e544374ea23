"""Puts frames in the order of execution, by words such as "before", "after" and "first"."""

from ..lexicon import ParseError
from .frames import SemanticFrame
from .syntax import Clause

Group = list[SemanticFrame]
"""Frames in the scope of one such word, as A and B are in "before you A and B"."""


def in_order(frames: list[SemanticFrame]) -> list[SemanticFrame]:
    groups = _groups(frames)
    done: list[Group] = []
    k = 0
    while k < len(groups):
        group, order = groups[k], groups[k][0].clause.order
        if order in ("before", "after") and _is_fronted(groups, k):
            main = groups[k + 1]
            if main[0].clause.order in ("before", "after", "earlier"):
                raise _ambiguous_order()
            if order == "before":
                _check_closed(groups, k + 2)
            told_again = order == "after" and done and _told(done[-1][-1]) == _told(group[0])
            done += [main, group] if order == "before" else [group[1:] if told_again else group, main]
            k += 2
            continue
        if order in ("before", "after") and (not k or group[0].clause.join == "."):
            raise ParseError(f"the step with {order!r} has no other step to go with; say '{order} A, do B'")
        if order in ("before", "after") and _may_be_an_adverb(groups[k - 1][0].clause, group[0].clause):
            raise _ambiguous_order()
        if order in ("after", "earlier") or (order == "first" and k):
            _check_reach(groups, k, done)
            done.insert(-1, group)
        else:
            done.append(group)
        k += 1
    ordered = [frame for group in done for frame in group]
    if any(frame.clause.order == "last" for frame in ordered[:-1]):
        raise _ambiguous_order()
    return ordered


def _groups(frames: list[SemanticFrame]) -> list[Group]:
    groups: list[Group] = []
    for frame in frames:
        clause = frame.clause
        opener = groups[-1][0].clause if groups else None
        # In "after moving the box and walk ...", the change of form shows that "after" has ended.
        parallel = opener and (clause.inflected or not opener.inflected or opener.order not in ("before", "after"))
        joined = clause.join in (",", "and") if frame.gapped else clause.join == "and" and parallel
        if groups and joined and not clause.order:
            groups[-1].append(frame)
        else:
            groups.append([frame])
    return groups


def _is_fronted(groups: list[Group], k: int) -> bool:
    """Whether a "before" or "after" belongs to what follows it, and not to what was said just before."""
    join = groups[k][0].clause.join
    following = groups[k + 1][0].clause.join if k + 1 < len(groups) else "."
    if join == "," and following == ",":
        raise _ambiguous_order()
    if join in (".", ";", "then"):
        if following == "." and join == "then" and k:
            raise _ambiguous_order()
        return following != "."
    return join in ("and", "but") and following in ("", ",")


def _may_be_an_adverb(last: Clause, clause: Clause) -> bool:
    """In "A and after you B", and in "first A, after you B", some writers mean "afterwards"."""
    return clause.join in ("and", "then") or (last.order == "first" and clause.order == "after")


def _check_reach(groups: list[Group], k: int, done: list[Group]) -> None:
    """Refuses unless it is plain that a group goes before the one told just before it, and no further."""
    before, clause = groups[k - 1], groups[k][0].clause
    if not done or done[-1] is not before or before[0].clause.order in ("before", "after"):
        raise _ambiguous_order()
    if clause.order == "first":
        if k > 1 and (before[0].clause.join != "." or clause.join == "."):
            raise _ambiguous_order()
    elif not all(frame.gapped for frame in before[1:]):
        raise _ambiguous_order()
    if clause.order != "after":
        _check_closed(groups, k + 1)


def _check_closed(groups: list[Group], k: int) -> None:
    """In "before A, do B, then C", C may come before or after A."""
    if k < len(groups) and groups[k][0].clause.join not in (".", ";") and groups[k][0].clause.order != "finally":
        raise _ambiguous_order()


def _told(frame: SemanticFrame) -> tuple[object, ...]:
    """What two frames share if they tell of the same step."""
    place = frame.place
    return [one.noun for one in frame.things], place and place.relation, place and [one.noun for one in place.things]


def _ambiguous_order() -> ParseError:
    return ParseError("the steps can be read in more than one order; list them as they are to be done, with 'then'")
