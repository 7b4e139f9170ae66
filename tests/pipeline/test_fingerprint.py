"""A Dask worker accepts a study from another platform, and none with other code."""

from ennui.core import checkpoint


def test_the_fingerprint_follows_code_and_versions_and_not_the_platform(tmp_path, monkeypatch):
    def fingerprint(versions, code):
        (tmp_path / "core" / "a.py").write_bytes(code)
        monkeypatch.setattr(checkpoint, "versions", lambda: versions)
        return checkpoint.code_fingerprint()

    monkeypatch.setattr(checkpoint, "PACKAGE", tmp_path)
    (tmp_path / "core").mkdir()
    linux = fingerprint({"xgboost-cpu": "3.2"}, b"x = 1\n")
    (tmp_path / "core" / "._a.py").write_bytes(b"\0\5")
    assert fingerprint({"xgboost": "3.2"}, b"x = 1\r\n") == linux
    assert fingerprint({"xgboost": "3.3"}, b"x = 1\n") != linux
    assert fingerprint({"xgboost": "3.2"}, b"x = 2\n") != linux
