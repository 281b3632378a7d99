"""The papers' own figures, on their data. They are shown only beside results on that same data."""

_SAFEPA = {
    "unbc": {
        "SAFEPA accuracy, 10-fold": 0.9893,
        "SAFEPA accuracy, unseen subject": 0.8406,
        "FEAPAS accuracy, 10-fold": 0.9910,
        "FEAPAS accuracy, unseen subject": 0.9056,
        "Single network accuracy, 10-fold": 0.9867,
        "Single network accuracy, unseen subject": 0.8269,
    },
    "kdef": {
        "SAFEPA accuracy, frontal, 10-fold": 0.9794,
        "SAFEPA accuracy, turned, 10-fold": 0.9551,
        "SAFEPA accuracy, all poses, 10-fold": 0.9429,
        "SAFEPA accuracy, frontal, 70-30": 0.8419,
        "FEAPAS accuracy, frontal, 10-fold": 0.9866,
        "Single network accuracy, frontal, 10-fold": 0.9835,
        "Single network accuracy, turned, 10-fold": 0.9202,
        "Single network accuracy, all poses, 10-fold": 0.9174,
    },
    "jaffe": {"FEAPAS accuracy, 10-fold": 0.9680, "FEAPAS accuracy, 70-30": 0.7813},
}
_ABLATIONS = {
    "PainNet": (0.71, 1.53, 2.08),
    "Stacked GRUs": (0.59, 1.92, 2.40),
    "Batch training": (0.57, 1.93, 2.69),
    "Stacked GRUs, batch training": (0.51, 1.94, 2.48),
    "Mean": (0.53, 1.85, 2.45),
    "Mean, std": (0.61, 1.79, 2.39),
    "Mean, std, LSE": (0.69, 1.59, 2.16),
    "With min and max": (0.66, 1.58, 2.26),
    "NN comparison": (0.45, 2.38, 3.24),
    "Subt comparison": (0.57, 1.91, 2.67),
    "Mult comparison": (0.62, 1.93, 2.72),
    "SubMultNN comparison": (0.56, 1.95, 2.82),
    "Plain BCE": (0.66, 1.62, 2.29),
    "10 action units": (0.67, 1.65, 2.28),
}


def _painnet(*names: str) -> dict[str, float]:
    return {
        f"{name}: {measure} on VAS, from AFFDEX 2.0": value
        for name in names
        for measure, value in zip(("ICC", "MAE", "RMSE"), _ABLATIONS[name], strict=True)
    }


FIGURES: dict[tuple[str, str], dict[str, float]] = {
    **{("safepa", data): figures for data, figures in _SAFEPA.items()},
    ("bundle", "biovid"): {
        "Accuracy over five classes, with no face detection or baseline": 0.3328,
        "Seconds a video, on an i7-8750": 17.82,
    },
    ("painnet", "unbc"): _painnet("PainNet"),
    ("ablations", "unbc"): _painnet(*_ABLATIONS),
}
"""By experiment and data set."""
