import math

import numpy as np
import pytest
import torch

from painmodels.evaluation.statistics import auc, icc, macro_f1, rate, share
from painmodels.nets.backbones import PAPER
from painmodels.nets.painnet import statistics, weighted_bce
from painmodels.nets.safepa import Safepa
from painmodels.synth.expressions import Expression, pspi, units


def test_the_statistical_layer_is_equation_2_and_ignores_padding():
    values = torch.tensor([[[1.0], [4.0], [2.0], [5.0], [99.0]]])
    expected = [3, 3, math.sqrt(2.5), math.log(sum(map(math.exp, (1, 4, 2, 5))))]
    assert statistics(values[:, :4])[0].tolist() == pytest.approx(expected)
    assert statistics(values, torch.tensor([[True] * 4 + [False]]))[0].tolist() == pytest.approx(
        expected
    )


def test_the_loss_is_equation_3():
    expected = -(math.log(0.5) + 2 * math.log(0.7) + 3 * math.log(0.8)) / 3
    assert weighted_bce(torch.tensor([[0.5, 0.3, 0.2]]), torch.tensor([0])).item() == pytest.approx(
        expected
    )


def test_safepa_takes_the_papers_backbone():
    net = Safepa(PAPER, (150, 150)).eval()
    with torch.no_grad():
        levels = net(torch.zeros(1, 150, 150, 3, dtype=torch.uint8))
    assert (levels.shape, levels.sum().item()) == ((1, 4), pytest.approx(1))
    assert net.dense[0].weight.shape == (1024, 2 * 2048)


def test_levels_are_bands_of_pspi_but_only_in_pain():
    vector = units(AU4=0.4, AU6=0.2, AU7=0.6, AU9=0.2, AU10=0.1, AU43=1)
    assert pspi(vector) == pytest.approx(2 + 3 + 1 + 1)
    assert [Expression(kind, vector).level for kind in ("pain", "laugh", "mix")] == [2, 0, -1]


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
    assert rate("", "", 0, 1, 1)[0].interval == pytest.approx((0, 3.689), abs=1e-3)
