"""How much of the sentiment lies on the axis, and how little elsewhere (DE-VAE, section 3.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import pearsonr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from maclasa.errors import DataError
from maclasa.evaluation.figures import Cells, Interval, Share, shown

_FOLDS = 5


@dataclass(frozen=True)
class AxisReport:
    texts: int
    correlation: float
    correlation_interval: Interval
    accuracy: Share
    next_correlation: float  # Of the other dimension that correlates most, without its sign.
    next_accuracy: Share

    def cells(self) -> Cells:
        return {
            "Texts": f"{self.texts}",
            "Correlation": shown(self.correlation, self.correlation_interval, 2),
            "Accuracy": f"{self.accuracy}",
            "Next best correlation": f"{self.next_correlation:.2f}",
            "Next best accuracy": f"{self.next_accuracy}",
        }


def score_axis(features: np.ndarray, positive: np.ndarray) -> AxisReport:
    if min(positive.sum(), (~positive).sum()) < _FOLDS:
        raise DataError(f"The axis needs at least {_FOLDS} texts of each sentiment.")
    correlations = np.corrcoef(features.T, positive)[-1, :-1]
    runner_up = int(np.abs(correlations[:-1]).argmax())

    def accuracy(dimension: int) -> Share:
        classifier = LogisticRegression(class_weight="balanced")
        predicted = cross_val_predict(classifier, features[:, [dimension]], positive, cv=_FOLDS)
        return Share.of((predicted == positive).tolist())

    low, high = pearsonr(features[:, -1], positive.astype(float)).confidence_interval()
    return AxisReport(
        texts=len(positive),
        correlation=float(correlations[-1]),
        correlation_interval=(float(low), float(high)),
        accuracy=accuracy(-1),
        next_correlation=abs(float(correlations[runner_up])),
        next_accuracy=accuracy(runner_up),
    )
