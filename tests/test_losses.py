import math

import pytest
import torch
from torch.distributions import Normal, kl_divergence

from maclasa.models.encoder import Posterior
from maclasa.training import losses


def test_kl_weight_rests_rises_and_holds_in_each_cycle():
    assert [losses.kl_weight(step, 16, 2) for step in range(16)] == [0, 0, 0, 0, 0, 0.5, 1, 1] * 2


def test_kl_matches_torch_above_the_threshold_and_is_flat_below():
    torch.manual_seed(0)
    mean, log_variance = torch.randn(2, 5, 3)
    exact = kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0, 1)).sum(1).mean()
    torch.testing.assert_close(losses.thresholded_kl(Posterior(mean, log_variance), 0), exact)
    assert losses.thresholded_kl(Posterior(mean, log_variance), 100) == 300


def test_unlabelled_rows_add_no_classification_loss():
    logits = {"a": torch.tensor([[0.0, 0.0], [9.0, -9.0]])}
    targets = {"a": torch.tensor([[1.0, 0.0], [0.0, 0.0]])}
    assert losses.classification_loss(logits, targets) == pytest.approx(math.log(2) / 2)


def test_discrepancy_is_the_distance_between_the_aspects_centres():
    latents = torch.tensor([[-1.0, 0.0], [1.0, 0.0], [3.0, 4.0]])
    first_two = torch.tensor([[1.0], [1.0], [0.0]])
    targets = {"a": first_two, "b": 1 - first_two, "absent": torch.zeros(3, 1)}
    assert losses.discrepancy_loss(latents, targets) == 5
