"""From the order in which deeds are told to the order in which they are done."""

from ..tables import Unclear
from .clause import Clause
from .deed import Deed

Run = list[Deed]
"""Deeds that one word of order covers."""


def in_order(deeds: list[Deed]) -> list[Deed]:
    runs = _runs(deeds)
    done: list[Run] = []
    k = 0
    while k < len(runs):
        run, order = runs[k], runs[k][0].clause.order
        if order in ("before", "after") and _is_fronted(runs, k):
            main = runs[k + 1]
            if main[0].clause.order in ("before", "after", "earlier"):
                raise _unclear()
            if order == "before":
                _check_closed(runs, k + 2)
            told_again = order == "after" and done and _same(done[-1][-1], run[0])
            done += [main, run] if order == "before" else [run[1:] if told_again else run, main]
            k += 2
            continue
        if order in ("before", "after") and (not k or run[0].clause.join == "."):
            raise Unclear(f"it does not say what is to be done {order} that")
        if order in ("before", "after") and _may_be_an_adverb(runs[k - 1][0].clause, run[0].clause):
            raise _unclear()
        if order in ("after", "earlier") and not k:
            raise _unclear()
        if order in ("after", "earlier", "first") and k:
            _check_reach(runs, k, done)
            done.insert(-1, run)
        else:
            done.append(run)
        k += 1
    ordered = [deed for run in done for deed in run]
    if any(deed.clause.order == "last" for deed in ordered[:-1]):
        raise _unclear()
    return ordered


def _runs(deeds: list[Deed]) -> list[Run]:
    runs: list[Run] = []
    for deed in deeds:
        clause = deed.clause
        opener = runs[-1][0].clause if runs else None
        # In "after moving the box and walk ...", the change of form shows that "after" has ended.
        parallel = opener and (clause.inflected or not opener.inflected or opener.order not in ("before", "after"))
        joined = clause.join in (",", "and") if deed.gapped else clause.join == "and" and parallel
        if runs and joined and not clause.order:
            runs[-1].append(deed)
        else:
            runs.append([deed])
    return runs


def _is_fronted(runs: list[Run], k: int) -> bool:
    """Whether a "before" or "after" belongs to what follows it, and not to what was said just before."""
    join = runs[k][0].clause.join
    following = runs[k + 1][0].clause.join if k + 1 < len(runs) else "."
    if join == "," and following == ",":
        raise _unclear()
    if join in (".", ";", "then"):
        if following == "." and join == "then" and k:
            raise _unclear()
        return following != "."
    return join in ("and", "but") and following in ("", ",")


def _may_be_an_adverb(last: Clause, clause: Clause) -> bool:
    """In "A and after you B", and in "first A, after you B", some writers mean "afterwards"."""
    return clause.join in ("and", "then") or (last.order == "first" and clause.order == "after")


def _check_reach(runs: list[Run], k: int, done: list[Run]) -> None:
    """Refuses unless it is plain that a run goes before the one told just before it, and no further."""
    before, clause = runs[k - 1], runs[k][0].clause
    if done[-1] is not before or before[0].clause.order in ("before", "after"):
        raise _unclear()
    if clause.order == "first":
        if k > 1 and (before[0].clause.join != "." or clause.join == "."):
            raise _unclear()
    elif not all(deed.gapped for deed in before[1:]):
        raise _unclear()
    if clause.order != "after":
        _check_closed(runs, k + 1)


def _check_closed(runs: list[Run], k: int) -> None:
    """In "before A, do B, then C", C may come before or after A."""
    if k < len(runs) and runs[k][0].clause.join not in (".", ";") and runs[k][0].clause.order != "finally":
        raise _unclear()


def _same(first: Deed, second: Deed) -> bool:
    def told(deed: Deed) -> tuple[list[str], object]:
        return [one.noun for one in deed.things], deed.place and (
            deed.place.relation,
            [one.noun for one in deed.place.things],
        )

    return told(first) == told(second)


def _unclear() -> Unclear:
    return Unclear("its steps can be read in more than one order; give them as they are to be done, with 'then'")
