import math

import numpy as np
import pytest
import torch

from painlab.evaluation.findings import errors
from painlab.evaluation.statistics import auc, icc, macro_f1, rate, share
from painlab.experiments.painnet import centred_segments
from painlab.nets.backbones import PAPER
from painlab.nets.painnet import Design, RelationNet, bce, statistics
from painlab.nets.safepa import Safepa
from painlab.synth.expressions import Expression, units
from painlab.training.heads import drawing_losses
from painmodels.labels import pspi


def test_the_statistical_layer_is_equation_2_and_ignores_padding():
    values = torch.tensor([[[1.0], [4.0], [2.0], [5.0], [99.0]]])
    expected = [3, 3, math.sqrt(2.5), math.log(sum(map(math.exp, (1, 4, 2, 5))))]
    assert statistics(values[:, :4])[0].tolist() == pytest.approx(expected)
    assert statistics(values, torch.tensor([[True] * 4 + [False]]))[0].tolist() == pytest.approx(
        expected
    )


def test_the_loss_is_equation_3():
    expected = -(math.log(0.5) + 2 * math.log(0.7) + 3 * math.log(0.8)) / 3
    assert bce(
        torch.tensor([[0.5, 0.3, 0.2]]), torch.arange(3), torch.tensor([0])
    ).item() == pytest.approx(expected)


def test_safepa_takes_the_papers_backbone():
    net = Safepa(PAPER).eval()
    with torch.no_grad():
        levels = net(torch.zeros(1, 150, 150, 3, dtype=torch.uint8))
    assert (levels.shape, levels.sum().item()) == ((1, 4), pytest.approx(1))
    assert net.dense[0].weight.shape == (1024, 2 * 2048)


def test_levels_are_bands_of_pspi_but_only_in_pain():
    vector = units(AU4=0.4, AU6=0.2, AU7=0.6, AU9=0.2, AU10=0.1, AU43=1)
    assert pspi(vector) == pytest.approx(2 + 3 + 1 + 1)
    levels = [Expression(kind, vector).levels for kind in ("pain", "laugh", "mix")]
    assert levels == [(2, 2), (0, 0), (0, 2)]


def test_icc_matches_shrout_and_fleiss_1979():
    judges = [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]]
    assert icc(*np.array(judges)) == pytest.approx(0.71, abs=0.005)


def test_auc_counts_a_tie_as_half():
    assert auc(np.array([True, True, False, False]), np.array([0.9, 0.5, 0.5, 0.1])) == 3.5 / 4


def test_an_unscored_face_counts_against_f1():
    assert macro_f1(np.array([0, 0, 1, 1]), np.array([0, 0, 1, -1])) == pytest.approx(
        (1 + 2 / 3) / 2
    )


def test_intervals_match_the_tables():
    assert share("", "", [True] * 8 + [False] * 2)[0].interval == pytest.approx(
        (0.490, 0.943), abs=1e-3
    )
    never = rate("", "", np.arange(5), np.zeros(5, int), 1)
    assert never[0].interval == pytest.approx((0, 3.689), abs=1e-3)


def test_intervals_count_people_and_not_their_pictures():
    people = np.repeat(np.arange(10), 50)
    (result,) = share("", "", people < 8, people)
    assert (result.count, result.interval) == (10, pytest.approx((0.490, 0.943), abs=1e-3))
    (all_from_one,) = rate("", "", np.arange(20), np.array([40] + [0] * 19), 1)
    assert all_from_one.interval[0] == 0 and all_from_one.interval[1] >= 80


def test_centring_is_equation_1_and_segments_do_not_overlap():
    segments = centred_segments(np.arange(35.0)[:, None] * [1, 0])
    assert segments.shape == (2, 16, 2)
    assert (segments[0, 0, 0], segments[1, 0, 0], segments[1, 15, 0]) == (-17, -1, 14)
    assert centred_segments(np.array([[1.0], [3.0]]))[0, :, 0].tolist() == [-1] + [1] * 15


def test_the_extra_statistics_ignore_padding():
    values, present = torch.tensor([[[2.0], [-1.0], [99.0]]]), torch.tensor([[True, True, False]])
    assert statistics(values, present, ("min", "max"))[0].tolist() == [-1, 2]


def test_plain_bce_is_equation_4_and_weights_follow_scores_not_places():
    given, truth = torch.tensor([[0.6, 0.4]]), torch.tensor([2])
    assert bce(given, torch.tensor([2, 7]), truth, False).item() == pytest.approx(-math.log(0.6))
    assert bce(given, torch.tensor([2, 7]), truth).item() == pytest.approx(-3.5 * math.log(0.6))


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [("euccos", [math.sqrt(2), 24 / 25]), ("subt", [1, 1]), ("mult", [12, 12])],
)
def test_the_comparison_layers(comparison, expected):
    net = RelationNet(Design(comparison=comparison))
    found = net.compare(torch.tensor([3.0, 4.0]), torch.tensor([4.0, 3.0]))
    assert found.tolist() == pytest.approx(expected, abs=1e-5)


def test_the_autoencoders_loss_is_equation_5_over_the_pictures_that_have_a_target():
    def grey_with_code(pictures):
        return torch.full((2, 3, 24, 48), 0.5), torch.tensor([[2.0, -4.0]])

    targets = torch.stack([torch.full((3, 48, 96), 51.0), torch.zeros(3, 48, 96)])
    losses = drawing_losses(grey_with_code, torch.zeros(2, 8, 8, 3), targets)
    assert [loss.item() for loss in losses.values()] == pytest.approx([0.3**2, 0.003])


def test_mae_and_rmse():
    found = errors(np.array([0, 5, 10]), np.array([1, 5, 6]))
    assert (found["MAE"], found["RMSE"]) == pytest.approx((5 / 3, math.sqrt(17 / 3)))
