import copy

import pytest
import torch

from chois_scene.training.muon import ITERATIONS, Muon


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
@pytest.mark.parametrize("half", [False, True])
def test_it_goes_on_from_torchs_own_state_and_takes_the_same_steps(shape, half):
    start, *gradients = torch.randn(5, *shape, generator=torch.Generator().manual_seed(0))
    theirs = torch.nn.Parameter(start.clone())
    reference = torch.optim.Muon([theirs], lr=0.1, weight_decay=0.02, ns_steps=ITERATIONS)
    theirs.grad = gradients[0]
    reference.step()
    ours, before = torch.nn.Parameter(theirs.detach().clone()), theirs.detach().clone()
    muon = Muon([ours], weight_decay=0.02, half=half)
    muon.load_state_dict(copy.deepcopy(reference.state_dict()))
    for gradient in gradients[1:]:
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        muon.step()
        reference.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - before).norm()
