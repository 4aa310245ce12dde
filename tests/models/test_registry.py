import subprocess
import sys

from cfstdb.models.registry import MODELS

FAMILIES = """
linear knn ridge lasso decision-tree extra-tree random-forest adaboost gbrt bagging svr xgboost
mlp gaussian-process
"""
OTHERS = (
    "multitask-lasso vstg mls-svr ec4 aisc360-16 aisc360-22 aci318 gb50936-unified gb50936-limit "
    "han ding uenaka hassanein fibre solid hybrid formula"
)


def test_every_published_key_is_there():
    variants = [f"{key}+mechanics" for key in FAMILIES.split()]
    assert {*FAMILIES.split(), *variants, *OTHERS.split()} <= set(MODELS)


def test_planning_a_run_imports_no_estimator():
    script = (
        "import sys, cfstdb.bench.runner\n"
        "from cfstdb.models import provenance, registry\n"
        "[provenance.code_hash(model) for model in registry.MODELS.values()]\n"
        "print(*{'sklearn', 'xgboost', 'matplotlib', 'pandera', 'mlflow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
