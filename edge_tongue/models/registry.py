"""The classifiers that ``train`` offers, by the name that runs and bundles store."""

from collections import ChainMap
from pkgutil import resolve_name
from typing import Any, NamedTuple

from edge_tongue.models.chdnet.config import CHDNetConfig
from edge_tongue.models.config import Config
from edge_tongue.models.imported.config import ImportedConfig
from edge_tongue.models.rwa.config import RWAConfig


class Entry(NamedTuple):
    config: type[Config]
    classifier: str
    """``module:class``. It is imported on first use, since it needs PyTorch."""

    def load(self) -> Any:
        return resolve_name(self.classifier)


MODELS = {
    "rwa": Entry(RWAConfig, "edge_tongue.models.rwa.network:RWA"),
    "chdnet": Entry(CHDNetConfig, "edge_tongue.models.chdnet.network:CHDNet"),
}
ALL_MODELS = ChainMap(
    MODELS, {"imported": Entry(ImportedConfig, "edge_tongue.models.imported.network:Imported")}
)
"""With the one that ``import`` makes."""
