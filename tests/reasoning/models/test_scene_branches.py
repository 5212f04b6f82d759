import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from benchmarks.plain.ctgr import ImageByImage
from benchmarks.plain.examples import random_example, with_text
from reasoning.models.scene_branches import BranchLoss, SceneBranches


@given(st.integers(0, 99), st.lists(st.integers(1, 8), min_size=1, max_size=3))
def test_the_branches_agree_with_a_loop_over_images(seed, objects):
    torch.manual_seed(seed)
    batch = with_text([random_example([-1], count, 0, 0, 0) for count in objects], 4)
    batch.box = batch.box.double()
    layer, x = SceneBranches(5, 3).double(), random_input(sum(objects), 5)
    assert_agree(layer(x, batch), ImageByImage(layer)(x, batch), layer, x)


def test_a_scene_graph_teaches_the_branches_its_labels():
    torch.manual_seed(0)
    example = random_example([-1], 4, 16, 0, 3)
    example.attribute_id = torch.tensor([[5, 0], [6, 0], [0, 0], [7, 0]])
    example.relation_index = torch.tensor([[0, 1, 2], [1, 0, 3]])
    batch = with_text([example], 16)
    branches, loss = SceneBranches(16, 4), BranchLoss(16, 16)
    optimiser = torch.optim.Adam([*branches.parameters(), *loss.parameters()], lr=0.02)
    history = []
    for _ in range(30):
        history.append(loss(branches(batch.region, batch), batch))
        optimiser.zero_grad()
        history[-1].backward()
        optimiser.step()
    assert history[0] > 2
    assert history[-1] < 0.05
