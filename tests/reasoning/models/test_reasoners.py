"""The contract that every reasoner keeps, in every configuration."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.plain.examples import random_example, random_parents, with_text
from reasoning.models.reasoners import build_reasoner
from reasoning.models.settings import PAPER_SETTINGS, ReasonerSettings

TEXT = 12
SMALL = ReasonerSettings(
    word_channels=8,
    gru_channels=5,
    channels=6,
    fusion_channels=7,
    attention_channels=9,
    out_channels=10,
    top_k_factor=2,
)
GRID, DETECTED, ANNOTATED = (11, True), (11, False), (0, False)
CASES = {
    "qgtskb grid": (GRID, {}),
    "qgtskb detected": (DETECTED, {}),
    "qgtskb annotated, two sweeps": (ANNOTATED, {"sweeps": 2}),
    "qgtskb without facts": (GRID, {"facts": False}),
    "qgtskb without shortcuts": (GRID, {"shortcuts": False}),
    "ctgr detected": (DETECTED, {}),
    "ctgr annotated": (ANNOTATED, {"branch_loss": 1.0}),
    "ctgr supervised, one direction": (DETECTED, {"branch_loss": 1.0, "bidirectional": False, "facts": False}),
    "ctgr without core features": (DETECTED, {"core_features": "none"}),
    "ctgr coarse": (DETECTED, {"core_features": "coarse"}),
    "ctgr without text filter": (DETECTED, {"filter_text": False}),
    "ctgr without image filter": (DETECTED, {"filter_image": False}),
    "ctgr not bilinear": (DETECTED, {"bilinear": False}),
    "ctgr one level": (DETECTED, {"hierarchical": False, "filter_image": False}),
    "flat grid": (GRID, {}),
    "flat annotated": (ANNOTATED, {}),
    "blind grid": (GRID, {}),
}
SHAPES = [(5, 4, 3, 6), (1, 1, 0, 0), (3, 6, 2, 9)]
"""Each example's nodes, objects, facts and relations."""
every_case = pytest.mark.parametrize("case", CASES)


def build(case, shapes=SHAPES, seed=0, base=SMALL):
    torch.manual_seed(seed)
    (region_channels, grid), changes = CASES[case]
    model = build_reasoner(replace(base, kind=case.split()[0], **changes), TEXT, region_channels, grid).eval()
    examples = [
        random_example(
            random_parents(nodes), 9 if grid else objects, region_channels, facts, None if grid else relations
        )
        for nodes, objects, facts, relations in shapes
    ]
    return model, examples


def backward(result):
    (result.summary.float().sin().sum() + (0 if result.loss is None else result.loss)).backward()


@every_case
@settings(max_examples=6)
@given(
    st.integers(0, 99),
    st.lists(
        st.tuples(st.integers(1, 6), st.integers(1, 6), st.integers(0, 4), st.integers(0, 9)), min_size=2, max_size=4
    ),
)
def test_a_result_does_not_depend_on_batch_mates(case, seed, shapes):
    model, examples = build(case, shapes, seed)
    together = model(with_text(examples, TEXT)).summary
    assert together.shape == (len(examples), model.out_channels)
    alone = torch.cat([model(with_text([example], TEXT)).summary for example in examples])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=0)


@every_case
@pytest.mark.parametrize("shapes", [SHAPES, SHAPES[1:2]], ids=["mixed", "one node, one object, no facts"])
@pytest.mark.parametrize("bfloat16", [False, True])
def test_every_weight_gets_a_finite_gradient_as_ddp_requires(case, shapes, bfloat16):
    model, examples = build(case, shapes)
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        result = model.train()(with_text(examples, TEXT), trace=True)
    backward(result)
    assert [name for name, w in model.named_parameters() if w.grad is None or not w.grad.isfinite().all()] == []


@pytest.mark.parametrize("case", ["qgtskb grid", "qgtskb annotated, two sweeps", "ctgr without image filter"])
def test_bfloat16_stays_near_float32(case):
    model, examples = build(case)
    with torch.autocast("cpu", torch.bfloat16):
        rounded = model(with_text(examples, TEXT)).summary
    torch.testing.assert_close(rounded.float(), model(with_text(examples, TEXT)).summary, atol=0.1, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@every_case
def test_cuda_gives_what_the_cpu_gives(case):
    model, examples = build(case)
    expected = model(with_text(examples, TEXT)).summary
    model, batch = model.cuda(), with_text(examples, TEXT).cuda()
    torch.testing.assert_close(model(batch).summary.cpu(), expected, atol=1e-2, rtol=0)
    with torch.autocast("cuda", torch.bfloat16):
        result = model.train()(batch, trace=True)
    backward(result)
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize(
    ("case", "field", "read"),
    [
        ("qgtskb grid", "fact_text_id", True),
        ("qgtskb without facts", "fact_text_id", False),
        ("qgtskb grid", "label", True),
        ("qgtskb detected", "predicate_id", True),
        ("ctgr without image filter", "fact_text_id", True),
        ("ctgr without image filter", "predicate_id", True),
        ("ctgr without core features", "predicate_id", False),
        ("flat grid", "fact_text_id", True),
        ("flat annotated", "attribute_id", True),
        ("flat annotated", "predicate_id", False),
        ("blind grid", "region", False),
        ("blind grid", "fact_text_id", False),
    ],
)
def test_a_reasoner_reads_what_its_settings_say(case, field, read):
    model, examples = build(case)
    batch = with_text(examples, TEXT)
    before = model(batch).summary
    batch[field] = batch[field] // 2 + 1
    assert torch.equal(model(batch).summary, before) != read


def test_qgtskb_traces_each_nodes_attention():
    model, examples = build("qgtskb detected")
    batch = with_text(examples, TEXT)
    trace = model(batch, trace=True).trace
    torch.testing.assert_close(trace["region_attention"].sum(1), torch.ones(9))
    assert (trace["region_attention"] > 0).sum(1).tolist() == [4] * 5 + [1] + [6] * 3
    assert batch.batch[trace["fact_node"]].tolist() == [0, 0, 0, 2, 2]
    assert torch.zeros(9).index_add(0, trace["fact_node"], trace["fact_attention"]).max() < 1


@pytest.mark.parametrize("case", ["ctgr detected", "ctgr not bilinear", "ctgr one level"])
def test_ctgr_traces_triples_of_the_questions_own_scene(case):
    model, examples = build(case)
    batch = with_text(examples, TEXT)
    trace = model(batch, trace=True).trace
    for name, owner in (("word_weight", batch.word_id_batch), ("region_weight", batch.box_batch)):
        torch.testing.assert_close(torch.zeros(3).index_add(0, owner, trace[name]), torch.ones(3))
    assert (trace["triple_score"].diff() <= 0).all()
    relations = torch.cat([batch.relation_index.T, batch.predicate_id[:, None]], 1).tolist()
    for question, place in trace["triple_score"].nonzero().tolist():
        subject, target = trace["triple_region"][question, place].tolist()
        triple = trace["triple_text_id"][question, place].tolist()
        if subject < 0:
            assert triple in examples[question].fact_text_id.tolist()
        else:
            assert (batch.box_batch[subject], batch.name_id[subject]) == (question, triple[0])
            assert target < 0 or [subject, target, triple[1]] in relations


def test_only_branches_that_see_regions_have_a_loss():
    for case, supervised in (("ctgr supervised, one direction", True), ("ctgr annotated", False)):
        model, examples = build(case)
        assert (model(with_text(examples, TEXT)).loss is not None) == supervised


@pytest.mark.parametrize("case", ["qgtskb grid", "ctgr detected"])
def test_the_papers_sizes_run(case):
    model, examples = build(case, base=PAPER_SETTINGS[case.split()[0]])
    assert model(with_text(examples, TEXT)).summary.isfinite().all()


def test_ctgr_refuses_a_grid():
    with pytest.raises(ValueError, match="scene graph"):
        build_reasoner(ReasonerSettings(kind="ctgr"), TEXT, 11, grid=True)
