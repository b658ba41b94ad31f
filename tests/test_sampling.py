import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from maclasa.checkpoint.store import read_checkpoint
from maclasa.models.classifiers import Classifiers
from maclasa.models.priors import Priors
from maclasa.sampling.energy import attribute_energy, gradient
from maclasa.sampling.langevin import run_langevin
from maclasa.sampling.ode import solve_ode
from maclasa.sampling.resampling import draw_conditioned
from maclasa.sampling.whitening import Whitening
from maclasa.specs import Architecture, Aspect, Backbone

HALF_BETA_INTEGRAL = (0.1 + 20) / 4
UNUSED = Backbone(name="unused", lora_rank=1)
SHAPE = Architecture(encoder=UNUSED, writer=UNUSED, latent_size=3, mixture_components=2)
vectors = st.lists(st.floats(-3, 3), min_size=3, max_size=3).map(torch.tensor)


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(0)


@pytest.fixture
def classifiers():
    torch.manual_seed(0)
    aspects = {"size": Aspect(labels=("small", "big")), "type": Aspect(labels=("a", "b", "c"))}
    return Classifiers(SHAPE, aspects).double()


@given(start=vectors, slope=vectors)
def test_ode_moves_down_a_linear_energy_by_the_closed_form(start, slope):
    end = solve_ode(lambda z: -z @ slope, start[None])[0]
    torch.testing.assert_close(end, start + HALF_BETA_INTEGRAL * slope, atol=1e-3, rtol=1e-3)


@given(start=vectors, centre=vectors, stiffness=st.floats(0.05, 5))
def test_ode_contracts_a_quadratic_energy_by_the_closed_form(start, centre, stiffness):
    end = solve_ode(lambda z: stiffness / 2 * ((z - centre) ** 2).sum(-1), start[None])[0]
    expected = centre + (start - centre) * math.exp(-HALF_BETA_INTEGRAL * stiffness)
    torch.testing.assert_close(end, expected, atol=2e-2, rtol=0)


def test_ode_without_attributes_leaves_latents_alone(classifiers):
    start = torch.randn(4, 3).double()
    assert torch.equal(solve_ode(attribute_energy(classifiers, {}, {}), start), start)


def test_ode_raises_the_chosen_label_even_in_inference_mode(classifiers):
    with torch.inference_mode():
        start = torch.randn(8, 3).double()
        end = solve_ode(attribute_energy(classifiers, {"type": "c"}, {"type": 1}), start)
        before, after = (classifiers.log_probability(z, "type", "c") for z in (start, end))
    assert (after > before).all()


def test_energy_is_the_weighted_sum_and_its_gradient_matches_differences(classifiers):
    energy = attribute_energy(classifiers, {"size": "big", "type": "a"}, {"size": 1, "type": 5})
    z = torch.randn(4, 3).double()
    expected = -classifiers(z, "size")[:, 1] - 5 * classifiers(z, "type")[:, 0]
    torch.testing.assert_close(energy(z), expected)
    differences = [(energy(z + h) - energy(z - h)) / 2e-5 for h in 1e-5 * torch.eye(3).double()]
    torch.testing.assert_close(
        gradient(energy, z), torch.stack(differences, 1), atol=1e-6, rtol=1e-5
    )


@pytest.mark.parametrize("method", ["langevin", "resampling"])
def test_a_linear_energy_shifts_the_gaussian_by_its_slope(method, generator):
    slope, gaussian = torch.tensor([1.0, -0.5, 0.0]), Priors(SHAPE).gaussian
    if method == "langevin":
        start = gaussian(4000, generator)
        draws = run_langevin(lambda z: -z @ slope, start, generator, step_size=0.05)
    else:
        proposals = gaussian(100_000, generator), torch.zeros(100_000)
        draws = draw_conditioned(*proposals, lambda z: -z @ slope, 4000, generator)
    torch.testing.assert_close(draws.mean(0), slope, atol=0.1, rtol=0)
    torch.testing.assert_close(draws.std(0), torch.ones(3), atol=0.1, rtol=0)


@pytest.mark.parametrize("weighted", [False, True])
def test_mixture_draws_have_each_components_share_and_covariance(generator, weighted):
    priors = Priors(SHAPE)
    priors.shares = torch.tensor([0.25, 0.75])
    priors.means[1, 0] = 50
    priors.scales[1, 2, 1] = 1
    draws = priors.mixture(8000, generator)
    if weighted:
        proposals = priors.weighted_draws(50_000, generator)
        draws = draw_conditioned(*proposals, lambda z: 0 * z[:, 0], 8000, generator)
    far = draws[draws[:, 0] > 25]
    assert len(far) / len(draws) == pytest.approx(0.75, abs=0.02)
    torch.testing.assert_close(far.T.cov(), priors.scales[1] @ priors.scales[1].T, atol=0.1, rtol=0)


def test_whitening_gives_the_mixture_a_standard_spread_and_is_undone(tiny_folder):
    checkpoint = read_checkpoint(tiny_folder)
    priors = checkpoint.restore("priors", Priors(checkpoint.manifest.architecture))
    space, latents = Whitening.of(priors), priors.mixture(20_000, torch.Generator().manual_seed(0))
    white = space.whiten(latents)
    torch.testing.assert_close(white.T.cov(), torch.eye(priors.size), atol=0.06, rtol=0)
    torch.testing.assert_close(white.mean(0), torch.zeros(priors.size), atol=0.03, rtol=0)
    torch.testing.assert_close(space.restore(white), latents)


def test_a_narrower_spread_keeps_the_conditional_mean():
    proposals = torch.randn(20_000, 1, generator=torch.Generator().manual_seed(0))

    def draws(spread):  # N(0, 1) tilted by exp(z) is N(1, 1).
        generator = torch.Generator().manual_seed(1)
        return draw_conditioned(
            proposals, torch.zeros(20_000), lambda z: -z[:, 0], 4000, generator, spread
        )

    for spread in (1.0, 0.5):
        assert torch.stack(torch.std_mean(draws(spread))).tolist() == pytest.approx(
            (spread, 1), abs=0.08
        )
