"""How much of the sentiment lies on the axis, and how little elsewhere (DE-VAE, section 3.3)."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from maclasa.errors import DataError
from maclasa.evaluation.table import Share, as_table

_FOLDS = 5


@dataclass(frozen=True)
class AxisReport:
    texts: int
    correlation: float
    accuracy: Share
    next_correlation: float  # Of the other dimension that correlates most, without its sign.
    next_accuracy: Share

    def as_markdown(self) -> str:
        return as_table(
            {
                "Texts": self.texts,
                "The axis: correlation": f"{self.correlation:.3f}",
                "The axis: accuracy": self.accuracy,
                "The next best dimension: correlation": f"{self.next_correlation:.3f}",
                "The next best dimension: accuracy": self.next_accuracy,
            }
        )


def score_axis(features: np.ndarray, positive: np.ndarray) -> AxisReport:
    if min(positive.sum(), (~positive).sum()) < _FOLDS:
        raise DataError(f"The axis needs at least {_FOLDS} texts of each sentiment.")
    correlations = np.corrcoef(features.T, positive)[-1, :-1]
    runner_up = int(np.abs(correlations[:-1]).argmax())

    def accuracy(dimension: int) -> Share:
        classifier = LogisticRegression(class_weight="balanced")
        predicted = cross_val_predict(classifier, features[:, [dimension]], positive, cv=_FOLDS)
        return Share.of((predicted == positive).tolist())

    return AxisReport(
        texts=len(positive),
        correlation=float(correlations[-1]),
        accuracy=accuracy(-1),
        next_correlation=abs(float(correlations[runner_up])),
        next_accuracy=accuracy(runner_up),
    )
