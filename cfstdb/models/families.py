"""The learned families, with the settings they have unless a suite says so."""

from cfstdb.models.model import Model, Scaling, Settings

_TAKE_GAPS = ("decision-tree", "extra-tree", "random-forest", "bagging", "xgboost")
_TAKE_CATEGORIES = ("xgboost",)


def _define_family(
    key: str,
    factory: str,
    scaling: Scaling | None = None,
    *,
    raw: Settings | None = None,
    mechanics: Settings | None = None,
) -> tuple[Model, Model]:
    """Return a family on the task's own inputs, and its variant on dimensionless ones.

    A variant is smoother: what is left after the mechanics is mostly scatter.
    """
    return (
        Model(
            key,
            factory,
            raw or {},
            reads="inputs",
            scaling=scaling,
            takes_gaps=key in _TAKE_GAPS,
            takes_categories=key in _TAKE_CATEGORIES,
        ),
        Model(
            f"{key}+mechanics",
            factory,
            mechanics or {},
            reads="mechanics",
            scaling="standard" if scaling else None,
        ),
    )


_ONE_THREAD = {"n_jobs": 1}
_NETWORK = {"hidden_layer_sizes": [32, 32], "learning_rate_init": 0.003, "max_iter": 2000}

_PAIRS = (
    _define_family("linear", "sklearn.linear_model:LinearRegression", "standard"),
    _define_family(
        "knn",
        "sklearn.neighbors:KNeighborsRegressor",
        "standard",
        raw={"n_neighbors": 5, "weights": "distance"},
        mechanics={"n_neighbors": 15, "weights": "distance"},
    ),
    _define_family("ridge", "sklearn.linear_model:Ridge", "standard", mechanics={"alpha": 10.0}),
    _define_family(
        "lasso",
        "sklearn.linear_model:Lasso",
        "standard",
        raw={"alpha": 0.01},
        mechanics={"alpha": 0.01, "max_iter": 5000},
    ),
    _define_family(
        "decision-tree", "sklearn.tree:DecisionTreeRegressor", mechanics={"min_samples_leaf": 5}
    ),
    _define_family(
        "extra-tree", "sklearn.tree:ExtraTreeRegressor", mechanics={"min_samples_leaf": 5}
    ),
    _define_family(
        "random-forest",
        "sklearn.ensemble:RandomForestRegressor",
        mechanics={"max_features": 0.33, "min_samples_leaf": 2},
    ),
    _define_family("adaboost", "sklearn.ensemble:AdaBoostRegressor"),
    _define_family(
        "gbrt",
        "sklearn.ensemble:GradientBoostingRegressor",
        # As the 2021 study chose.
        raw={"learning_rate": 0.1, "n_estimators": 1000, "max_depth": 4},
        mechanics={
            "learning_rate": 0.05,
            "n_estimators": 200,
            "max_depth": 4,
            "subsample": 0.7,
            "max_features": 0.33,
        },
    ),
    _define_family("bagging", "sklearn.ensemble:BaggingRegressor"),
    _define_family(
        "svr",
        "sklearn.svm:SVR",
        "unit",
        # Loads span three decades, so the usual tube of 0.1 would swallow most of them.
        raw={"C": 3.0, "epsilon": 0.001, "gamma": 1.0},
        mechanics={"C": 1.0, "epsilon": 0.1},
    ),
    _define_family(
        "xgboost",
        "xgboost:XGBRegressor",
        raw={
            "learning_rate": 0.1,
            "n_estimators": 500,
            "max_depth": 5,
            "enable_categorical": True,
            **_ONE_THREAD,
        },
        mechanics={
            "learning_rate": 0.05,
            "n_estimators": 200,
            "max_depth": 4,
            "subsample": 0.7,
            "colsample_bytree": 0.5,
            **_ONE_THREAD,
        },
    ),
    _define_family(
        "mlp",
        "sklearn.neural_network:MLPRegressor",
        "log",
        # The scatter is a small part of the variance of the load, so training must go further.
        raw={**_NETWORK, "alpha": 0.01, "tol": 1e-5},
        mechanics={**_NETWORK, "alpha": 1.0},
    ),
    _define_family("gaussian-process", "cfstdb.models.gaussian_process:GaussianProcess", "log"),
)

RAW_FAMILIES = tuple(raw for raw, _ in _PAIRS)
MECHANICS_FAMILIES = tuple(variant for _, variant in _PAIRS)

MULTI_OUTPUT_FAMILIES = tuple(
    Model(
        key,
        factory,
        settings,
        reads="inputs",
        scaling="ten",
        multi_output=True,
        takes_gaps=False,
        takes_categories=False,
    )
    for key, factory, settings in (
        # The 2024 study's Table 5. The other two estimators default to it.
        ("multitask-lasso", "sklearn.linear_model:MultiTaskLasso", {"alpha": 0.091}),
        ("vstg", "cfstdb.models.vstg:VSTG", {}),
        ("mls-svr", "cfstdb.models.mls_svr:MLSSVR", {}),
    )
)
