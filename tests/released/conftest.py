import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from released.project import copy_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of the whole project, as the working folder: far from where its runs began."""
    folder = tmp_path.resolve() / "project"
    copy_project(folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def blank_pictures(monkeypatch):
    """Drawing takes longer than a small run."""

    def draw(canvas):
        canvas.renderer = canvas.get_renderer()

    monkeypatch.setattr(FigureCanvasAgg, "draw", draw)
