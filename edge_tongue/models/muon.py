"""timm's Muon optimizer, in float32 on hardware that has no bfloat16."""

from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from timm.optim import muon

from edge_tongue.models.objective import has_bfloat16


class Muon(muon.Muon):
    """timm always orthogonalizes in bfloat16, which takes longer than the network if emulated."""

    def step(self, *arguments: Any) -> Any:
        device = self.param_groups[0]["params"][0].device
        dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        orthogonalize = partial(muon.zeropower_via_newtonschulz, dtype=dtype)
        with patch.object(muon, "zeropower_via_newtonschulz", orthogonalize):  # it has no option
            return super().step(*arguments)
