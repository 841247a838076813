from lithodask.features.picking import Pick
from lithodask.features.top_votes import GivenTop
from lithodask.project.picking_score import HeldOutPicks, picking_score, widening_of
from lithodask.project.summary import picking_in_words
from lithodask.store.wells import WellRecord


def test_a_pick_is_judged_within_the_logs_or_beyond_them_or_is_unlisted():
    tops = [[100, 900, "Ash", None], [900, 1200, "Birch", None]]
    well = WellRecord("A", "A1", 1, {}, ["Ash", "Birch"], {}, {}, "m", 1, {}, {}, tops=tops)
    depths = {"ASH": 600, "Birch": 910, "Cedar": 1000}
    picks = [Pick(GivenTop(name, "formation", depth), 1) for name, depth in depths.items()]
    found = HeldOutPicks.of(picks, well, [GivenTop("Birch", "formation", 900)])
    assert found == HeldOutPicks(1, [(10, 2)], [(500, 2)], unlisted=1)


def test_uncertainties_are_widened_until_four_in_five_hold_and_are_never_narrowed():
    errors = [(error, 10) for error in (1, 2, 3, 4, 5, 15, 20, 25, 30, 35, 900)]
    score = picking_score([HeldOutPicks(20, errors[:-1], errors[-1:], unlisted=3)])
    assert (score["within_uncertainty"], widening_of(score)) == (5, 3)
    said = picking_in_words(score)
    assert "3 times as wide" in said and "3 more picks" in said
    assert widening_of(picking_score([HeldOutPicks(5, errors[:5], [], 0)])) == 1


def test_picks_that_cannot_be_tested_are_not_trusted():
    too_few = picking_score([HeldOutPicks(2, [(1, 10)], [], 0)])
    assert widening_of(too_few) == widening_of(picking_score([])) == 5
