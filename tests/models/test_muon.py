import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from edge_tongue.models import muon


class Types(TorchDispatchMode):
    seen = frozenset()

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        self.seen |= {getattr(result, "dtype", None)}
        return result


@pytest.mark.parametrize("native", [False, True])
def test_a_step_is_orthogonal_and_uses_bfloat16_only_where_it_is_native(native, monkeypatch):
    monkeypatch.setattr(muon, "has_bfloat16", lambda device: native)
    weight = torch.nn.Parameter(torch.zeros(16, 64))
    weight.grad = torch.randn(16, 64, generator=torch.Generator().manual_seed(0))
    weight.grad[0] *= 10
    with Types() as types:
        muon.Muon([weight], 1e-3).step()
    assert (torch.bfloat16 in types.seen) == native
    assert torch.linalg.cond(weight) < 2
