import pytest


@pytest.fixture(scope="session")
def outline():
    """Writes a tree as nested brackets of its nodes' words."""

    def write(tree, node=None):
        node = tree.parents.index(-1) if node is None else node
        children = [write(tree, child) for child, parent in enumerate(tree.parents) if parent == node]
        return tree.words[tree.node_word[node]] + (f"({' '.join(children)})" if children else "")

    return write


@pytest.fixture(scope="session")
def check_tree():
    def check(tree):
        nodes = range(len(tree.parents))
        assert tree.parents.count(-1) == 1
        assert len(tree.words) == len(tree.core) == len(tree.word_node)
        assert len(tree.labels) == len(tree.node_word) == len(nodes)
        assert any(tree.core)
        assert set(tree.word_node) == set(nodes)
        for node in nodes:
            below = [tree.heights[child] for child in nodes if tree.parents[child] == node]
            assert tree.heights[node] == 1 + max(below, default=-1)
            assert tree.word_node[tree.node_word[node]] == node

    return check
