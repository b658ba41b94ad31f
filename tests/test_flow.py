import torch
from hypothesis import given
from hypothesis import strategies as st

from maclasa.models.encoder import Posterior
from maclasa.models.flow import Flow
from maclasa.training.recipe import FlowSchedule
from maclasa.training.stages.flow import FlowData, train_flow

seeds, sizes, steps = st.integers(0, 10_000), st.integers(2, 9), st.integers(1, 5)


def make_flow(size, flow_steps):
    return Flow(size, flow_steps, 8)


def random_flow(seed, size, flow_steps):
    torch.manual_seed(seed)
    flow = make_flow(size, flow_steps).double()
    flow.centre = torch.randn(size).double()
    flow.basis = 2 * flow.basis + 0.3 * torch.randn(size, size)
    return flow, 3 * torch.randn(5, size).double()


@given(seeds, sizes, steps)
def test_the_inverse_recovers_the_input(seed, size, flow_steps):
    flow, latents = random_flow(seed, size, flow_steps)
    features = flow(latents)[0]
    assert not torch.allclose(features, latents)
    torch.testing.assert_close(flow.inverse(features), latents)


@given(seeds, sizes, steps)
def test_the_log_determinant_agrees_with_autograd(seed, size, flow_steps):
    flow, latents = random_flow(seed, size, flow_steps)
    jacobian = torch.autograd.functional.jacobian(lambda z: flow(z[None])[0][0], latents[0])
    torch.testing.assert_close(flow(latents)[1][0], jacobian.slogdet().logabsdet)


@given(seeds, sizes, steps)
def test_a_move_sets_the_level_and_nothing_else(seed, size, flow_steps):
    flow, latents = random_flow(seed, size, flow_steps)
    levels = torch.tensor([1, 4, 10.5, 17, 20]).double()
    moved = flow.move(latents, levels)
    torch.testing.assert_close(flow.levels(moved), levels)
    torch.testing.assert_close(flow(moved)[0][:, :-1], flow(latents)[0][:, :-1])


@torch.no_grad()
def correlations(values, grades):
    return torch.corrcoef(torch.cat([values.T, grades[None]]))[-1, :-1]


def test_training_gathers_a_spread_signal_on_the_axis_and_spans_it_with_levels(tmp_path):
    torch.manual_seed(0)
    grades = 2 * torch.rand(2000) - 1
    latents = torch.cat([3 * grades[:, None], torch.randn(2000, 3)], 1) @ torch.randn(4, 4)
    assert (correlations(latents, grades).abs() > 0.3).sum() > 1
    posterior = Posterior(latents, torch.full_like(latents, -8.0))
    data = FlowData(posterior, grades, torch.ones(2000, dtype=torch.bool), torch.zeros(2000))
    flow = make_flow(4, 2)
    train_flow(
        FlowSchedule(steps=100, batch_size=128, learning_rate=5e-3), flow, data, tmp_path / "p", 0
    )
    found = correlations(flow(latents)[0], grades)
    assert found[-1] > 0.98
    assert found[:-1].abs().max() < 0.1
    levels = flow.levels(latents)
    assert 15 <= (levels < 1).sum() <= 25
    assert 15 <= (levels > 20).sum() <= 25
