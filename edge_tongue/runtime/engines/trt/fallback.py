"""Gives the classifier in the first precision whose engine builds and passes its self-test."""

from __future__ import annotations

import logging

from ...bundle import Bundle
from ...errors import CheckFailed
from .cache import Entry
from .engine import TrtEngine
from .gpu import Gpu
from .loader import cache_key, load_engine

log = logging.getLogger(__name__)


def first_that_works(gpu: Gpu, bundle: Bundle) -> TrtEngine:
    """The default precision first. A bundle offers only precisions that passed the gate."""
    manifest = bundle.manifest
    graphs = sorted(manifest.find("classify"), key=lambda g: g.precision != manifest.precision)
    faults = []
    for graph in graphs:
        name, key = graph.precision.upper(), cache_key(gpu, bundle, graph)
        # A failed build may take minutes, so it is not repeated at every start.
        failure = Entry("failure", *key)
        reason = failure.read().decode()
        if reason and graph is not graphs[-1] and not Entry("plan", *key).read():
            faults.append(f"{name} failed earlier. `build` tries it again. {reason}")
            continue
        try:
            engine = load_engine(gpu, bundle, graph)
        except CheckFailed as error:
            failure.write(str(error).encode())
            faults.append(f"{name} failed. {error}")
            continue
        if faults:
            change = f"{name} in place of {manifest.precision.upper()}"
            log.warning("%s\nUsing %s. It passed the gate too.", "\n".join(faults), change)
            engine.name += f", {change}"
        return engine
    raise CheckFailed("\n".join([*faults, "The bundle has no other precision."]))
