"""A bot in every style of importing. It calls Grand Tichu if its helper's BOLD says so."""

from pathlib import Path
from textwrap import dedent

HEAD = """
import importlib, importlib.util, os, pickle, runpy, sys
from pathlib import Path
from numba import njit, objmode
from tichu_sim import Strategy

HERE = Path(__file__).parent
"""
HELPER = """
from numba import njit

BOLD = {bold}

class Notes:
    bold = BOLD

def plainly():
    return BOLD

@njit
def bold():
    return BOLD
"""
# For each style: the bot, the path of its helper, and any other files.
STYLES = {
    "at the top": ("import helper\n@njit\ndef grand(view): return helper.bold()", "helper.py"),
    "inside a hook": ("def grand(view):\n    import helper\n    return helper.BOLD", "helper.py"),
    "from src": (
        """
        sys.path.insert(0, str(HERE / "src"))
        from helper import bold
        @njit
        def grand(view): return bold()
        """,
        "src/helper.py",
    ),
    "from src, inside a hook": (
        """
        def grand(view):
            if str(HERE / "src") not in sys.path:
                sys.path.append(str(HERE / "src"))
            import helper
            return helper.BOLD
        """,
        "src/helper.py",
    ),
    "from a folder further up": (
        """
        sys.path.append(str(HERE / ".." / "lib"))
        def grand(view):
            import helper
            return helper.BOLD
        """,
        "../lib/helper.py",
    ),
    "from the working folder": (
        """
        os.chdir(HERE)
        sys.path.insert(0, "src")
        def grand(view):
            import helper
            return helper.BOLD and Path("bot.py").samefile(__file__)
        """,
        "src/helper.py",
    ),
    "by a computed name": (
        "def grand(view): return importlib.import_module('hel' + 'per'.lower()).BOLD",
        "helper.py",
    ),
    "by a computed path": (
        """
        def grand(view):
            if "helper" not in sys.modules:
                spec = importlib.util.spec_from_file_location("helper", *HERE.glob("parts/h*"))
                sys.modules["helper"] = importlib.util.module_from_spec(spec)
                spec.loader.exec_module(sys.modules["helper"])
            return sys.modules["helper"].BOLD
        """,
        "parts/helper.py",
    ),
    "by runpy": (
        "BOLD = runpy.run_path(str(HERE / 'helper.py'))['BOLD']\ndef grand(view): return BOLD",
        "helper.py",
    ),
    "by pickle": (
        r"def grand(view): return pickle.loads(b'chelper\nNotes\n.').bold",
        "helper.py",
    ),
    "relatively": ("from . import helper\ndef grand(view): return helper.BOLD", "helper.py"),
    "in a package": (
        "from brain import grand",
        "brain/deep/helper.py",
        {
            "brain/__init__.py": "from .calls import grand",
            "brain/calls.py": "def grand(_):\n    from .deep.helper import BOLD\n    return BOLD",
        },
    ),
    "in a bare folder": (
        "def grand(view):\n    from brain import helper\n    return helper.BOLD",
        "brain/helper.py",
    ),
    "behind Numba's own cache": (
        "from middle import ask\ndef grand(view): return ask()",
        "helper.py",
        {
            "middle.py": "from numba import njit\nfrom helper import bold\n"
            "@njit(cache=True)\ndef ask(): return bold()"
        },
    ),
    "in object mode": (
        """
        def ask():
            import helper
            return helper.plainly()
        @njit
        def grand(view):
            with objmode(answer="boolean"):
                answer = ask()
            return answer
        """,
        "helper.py",
    ),
}


def write_version(folder, style, bold):
    """The bot's path. Two versions differ in nothing but one word of the helper."""
    body, helper, *others = STYLES[style]
    bot = f"{HEAD}{dedent(body)}\nstrategy = Strategy('bot', grand=grand)\n"
    write_files(folder / "bot", {"bot.py": bot, helper: HELPER.format(bold=bold), **dict(*others)})
    return str(folder / "bot/bot.py")


def write_files(folder, files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        path = Path(folder, name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_text() != dedent(text):
            path.write_text(dedent(text))
