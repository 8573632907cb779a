"""Two ideas about ratings: criteria that interact (Part I), and a joint kernel over users and items (Part II)."""

import lazy_loader

# The public names are listed in `__init__.pyi`. Each is imported on first use, so that a worker process starts sooner.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
