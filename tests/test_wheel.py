import subprocess
import sys
import zipfile

from manual import ROOT


def test_the_wheel_holds_every_file_of_both_packages_and_the_licence(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    files = {
        path.relative_to(top).as_posix()
        for top in (ROOT / "sim", ROOT / "strategies")
        for path in top.glob("tichu_*/**/*.*")
        if "__pycache__" not in path.parts
    }
    assert {f"tichu_strategies/{one}/weights.npz" for one in ("neural", "neural_2")} <= files
    assert files <= names
    assert any(name.endswith("/LICENSE") for name in names)
