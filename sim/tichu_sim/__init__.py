"""A Tichu laboratory. The names in `__all__` are public; every submodule is internal.

`__init__.pyi` lists them. Each is imported when it is first used, so that starting is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
