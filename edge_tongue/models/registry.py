"""The classifiers, by the name that runs and bundles store."""

from edge_tongue.models.chdnet.network import CHDNet
from edge_tongue.models.classifier import Classifier
from edge_tongue.models.rwa.network import RWA

MODELS: dict[str, type[Classifier]] = {
    "rwa": RWA,
    "chdnet": CHDNet,
}
