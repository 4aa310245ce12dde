import pytest
from synthetic import sheet

import cfstdb


def test_import_query_and_predict_from_python(tmp_path):
    project = cfstdb.open(tmp_path / "elsewhere")
    assert project.import_file(sheet(tmp_path / "a.csv"))["status"].tolist() == ["new"] * 3
    tests = project.query("SELECT * FROM v_tests WHERE length_ratio < :most", {"most": 4})
    for params, cure in (["x"], "as a dict"), ({"least": 1}, "the marker :most"):
        with pytest.raises(cfstdb.CfstError, match=cure):
            project.query("SELECT :most AS n", params)
    tests.index = ["a", "b"]
    # A stub's AISC strength is within 1.5% of As·fy + 0.95·Ac·fc.
    core_kn = 3.14159 / 4 * (tests.diameter_mm - 2 * tests.thickness_mm) ** 2 * tests.fc_mpa / 1e3
    predicted = project.predict(tests, "aisc360-16")["predicted_kn"]
    assert predicted.to_dict() == pytest.approx(
        (tests.squash_load_kn - 0.05 * core_kn).to_dict(), rel=0.015
    )
    with pytest.raises(cfstdb.CfstError, match="no core"):
        project.predict(tests.assign(thickness_mm=120), "ec4")
    with pytest.warns(UserWarning, match="--data-dir"):
        assert project.seed("thai-2020") == {}
