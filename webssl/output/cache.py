"""Where webssl keeps what it can make again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """$WEBSSL_CACHE, or else the user's cache. It may not exist yet."""
    if chosen := os.environ.get("WEBSSL_CACHE"):
        return Path(chosen)

    from platformdirs import user_cache_dir

    return Path(user_cache_dir("webssl"))
