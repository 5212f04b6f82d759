import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning.language.trees import LABEL_IDS, Arc, Tree, known_label, prune


def pruned(text):
    """Prune "word/head/label" tokens, whose heads count from 1 and whose nouns have a capital."""
    rows = [token.split("/") for token in text.split()]
    arcs = [Arc(int(head) - 1, label, word.istitle()) for word, head, label in rows]
    return prune([word.lower() for word, _, _ in rows], arcs)


def test_modifiers_fold_into_their_noun():
    tree = pruned("is/7/cop the/5/det red/5/amod Fire/5/compound Truck/7/nsubj n't/7/advmod big/0/root ?/7/punct")
    assert tree == Tree(
        words=("is", "the", "red", "fire", "truck", "not", "big"),
        core=(False, False, True, True, True, True, True),
        word_node=(1, 0, 0, 0, 0, 1, 1),
        node_word=(4, 6),
        labels=("nsubj", "root"),
        parents=(1, -1),
        heights=(0, 1),
        phrases=("red fire truck",),
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cube/0/root left/1/nmod of/4/case Ball/2/obl", "cube(left(ball))"),
        ("Cube/0/root behind/3/case Ball/1/nmod", "cube(behind(ball))"),
        ("Cubes/4/nsubj are/4/cop behind/4/case Ball/0/root", "behind(cubes ball)"),
        ("Things/3/nsubj are/3/cop Cubes/0/root or/5/cc Balls/3/conj", "or(things cubes balls)"),
        ("Cube/0/root behind/3/case Ball/1/nmod and/6/cc near/6/case Cone/3/conj", "cube(behind(ball) near(cone))"),
        ("Cube/0/root has/1/acl:relcl same/4/amod Size/2/obj as/6/case Ball/4/nmod", "cube(has(size(ball)))"),
        ("Cats/0/root and/3/cc Dogs/1/conj", "and(cats dogs)"),
        ("Cat/2/nsubj :/0/root Dog/2/obj", "cat(dog)"),
    ],
)
def test_operations_stand_above_what_they_work_on(outline, text, expected):
    assert outline(pruned(text)) == expected


def test_phrases_keep_names_whole_and_leave_quantifiers_out():
    tree = pruned("how/2/advmod many/3/amod Dogs/0/root in/5/case Las/3/nmod Vegas/5/flat")
    assert tree.phrases == ("dogs", "las vegas")


def test_labels_fit_the_models_table():
    assert max(LABEL_IDS.values()) < 64
    assert [known_label(label) for label in ("acl:relcl", "obl:tmod", "new")] == ["acl:relcl", "obl", "dep"]


@settings(max_examples=500)
@given(st.data())
def test_any_parse_prunes_to_one_tree(check_tree, data):
    tokens = ["the", *data.draw(st.lists(st.sampled_from(["cube", "behind", "or", "and", ","]), max_size=9))]
    order = data.draw(st.permutations(range(len(tokens))))
    labels = st.sampled_from(["case", "cc", "conj", "nsubj", "amod"])
    arcs = [None] * len(tokens)
    for count, position in enumerate(order):
        head = data.draw(st.sampled_from(order[:count] or [-1]))
        arcs[position] = Arc(head, data.draw(labels), data.draw(st.booleans()))
    tree = prune(tokens, arcs)
    check_tree(tree)
    assert tree.words == tuple(token for token in tokens if token != ",")
