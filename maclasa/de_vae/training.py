"""The paper's two phases: sentences to latents and back, then latents to features and back."""

from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import gaussian_nll_loss

from maclasa.de_vae.networks import Bert, SentenceVae, TwoNetworks, build_axis
from maclasa.de_vae.recipe import DeVaeRecipe, SentenceSchedule
from maclasa.errors import DataError
from maclasa.models.encoder import Posterior
from maclasa.models.flow import Flow
from maclasa.models.weights import Weights, export_weights, import_weights
from maclasa.options import SENTIMENT, SENTIMENTS
from maclasa.training.cluster import mixed_precision
from maclasa.training.corpora import digest
from maclasa.training.examples import read_examples, sentiment_grades
from maclasa.training.loop import optimise, plan_batches
from maclasa.training.losses import thresholded_kl
from maclasa.training.recipe import FlowSchedule, TrainedAspect, Use
from maclasa.training.stages.clean import short_examples
from maclasa.training.stages.flow import FlowData, fit_range, sentiment_loss, train_flow
from maclasa.training.workspace import Workspace


def train_de_vae(recipe: DeVaeRecipe, work: Path, device: torch.device) -> dict[str, Weights]:
    """The weights of each phase. Both variants share the first, if they share `work`."""
    shape, seed, workspace = recipe.architecture, recipe.seed, Workspace(work, recipe.seed)
    aspects = {SENTIMENT: TrainedAspect(labels=SENTIMENTS, graded=True)}
    labelled = read_examples(recipe.corpus, aspects)
    sided = [each for each in labelled if max(each.labels.get(SENTIMENT, [0])) > 0.5]
    examples = short_examples(sided, Use(rows=recipe.corpus.rows), seed)
    if len(examples) <= shape.latent_size:
        raise DataError(
            f"The corpus needs more than {shape.latent_size} short rows with a sentiment."
        )
    texts, bert = [each.text for each in examples], Bert(shape.encoder, device)
    rows = bert.token_ids(texts)
    embedded = workspace.stage(
        "bert", [shape.encoder, digest(examples)], lambda _: bert.embed(texts)
    )
    embeddings = embedded.value.to(device)

    @cache
    def vae() -> SentenceVae:
        vocabulary = torch.tensor(sorted({token for row in rows for token in row}))
        return SentenceVae(shape, embeddings.shape[1], vocabulary).to(device)

    def first(progress: Path) -> Weights:
        _train_sentences(recipe.sentences, vae(), embeddings, rows, progress, seed)
        return export_weights(vae())

    sizes = shape.model_dump(exclude={"invertible", "flow_steps", "flow_width"})
    sentences = workspace.stage("sentences", [embedded.key, sizes, recipe.sentences], first)
    with torch.no_grad():
        mean, log_variance = import_weights(vae(), sentences.value).posterior(embeddings)
    data = FlowData(
        Posterior(mean.cpu(), log_variance.cpu()),
        grades=sentiment_grades(examples),
        exact=torch.zeros(len(examples), dtype=torch.bool),
        corpora=torch.zeros(len(examples), dtype=torch.long),
    )

    def second(progress: Path) -> Weights:
        axis = build_axis(shape)
        if isinstance(axis, Flow):
            train_flow(recipe.features, axis, data, progress, seed)
        else:
            _train_two_networks(recipe.features, axis, data, progress, seed)
        return export_weights(axis)

    features = workspace.stage("features", [sentences.key, shape, recipe.features], second)
    return {"sentences": sentences.value, "features": features.value}


def _train_sentences(
    schedule: SentenceSchedule,
    vae: SentenceVae,
    embeddings: Tensor,
    rows: list[list[int]],
    progress: Path,
    seed: int,
) -> None:
    """Equation 10, with the KL term's weight rising from 0 to 1."""
    vae.spread, vae.centre = torch.std_mean(embeddings, dim=0)
    batches = plan_batches([len(row) for row in rows], schedule.batch_size, schedule.steps, seed)

    def objective(step: int) -> dict[str, Tensor]:
        posterior = vae.posterior(embeddings[batches[step]])
        with mixed_precision(embeddings.device):
            nll = vae([rows[i] for i in batches[step]], posterior.sample(), schedule.word_dropout)
        kl = thresholded_kl(posterior, schedule.kl_threshold)
        return {"loss": nll + kl * step / schedule.steps, "nll": nll, "kl": kl}

    optimise(objective, {vae: schedule.learning_rate}, schedule.steps, progress, seed)


def _train_two_networks(
    schedule: FlowSchedule, axis: TwoNetworks, data: FlowData, progress: Path, seed: int
) -> None:
    """A VAE of the latents, whose last feature is supervised as the flow's is."""
    means, log_variances = data.posterior

    def objective(_step: int) -> dict[str, Tensor]:
        rows = torch.randint(len(means), (schedule.batch_size,))
        latents = Posterior(means[rows], log_variances[rows]).sample()
        posterior = Posterior.of(axis.there(latents))
        features = posterior.sample()
        back = Posterior.of(axis.back(features))
        nll = gaussian_nll_loss(back.mean, latents, back.log_variance.exp(), reduction="sum")
        nll, kl = nll / len(rows), thresholded_kl(posterior, 0)
        sentiment = sentiment_loss(features, data, rows)
        loss = nll + kl + schedule.sentiment_weight * sentiment
        return {"loss": loss, "nll": nll, "kl": kl, "sentiment": sentiment}

    optimise(objective, {axis: schedule.learning_rate}, schedule.steps, progress, seed)
    fit_range(axis, means)
